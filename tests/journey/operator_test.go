package journey_test

import (
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"proofmill/forge"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/scriptedmodel"
	"proofmill/internal/testkit/testenv"
)

func TestANewRepositoryGetsItsLabelAtOnce(t *testing.T) {
	playOnSimulator(t, []scenario{{name: "with no poll due", play: func(w *world) {
		added, err := w.sim.CreateRepo(owner+"/second", "main", harness.Project())
		harness.Must(w.T, err)
		w.until("the new repository has the label", func() bool { return slices.Contains(added.Labels(), forge.Label) })
	}}})
}

func TestCostGoesToTheModelThatWasCalled(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "curl")
	provider := httptest.NewServer(scriptedmodel.Handler("the-key", func(scriptedmodel.Conversation) scriptedmodel.Step { return scriptedmodel.Say("OK") }))
	t.Cleanup(provider.Close)
	sim, config := simulator(t)
	repo, err := sim.CreateRepo(owner+"/greeter", "main", harness.Project())
	harness.Must(t, err)
	w := &world{T: t, repo: repo, bot: githubsim.Bot, sim: sim, agent: harness.NewAgent(t)}
	w.agent.Play("planner", `for model in large helper large; do
		curl -fsS -H "x-api-key: $PROOFMILL_MODEL_TOKEN" -d "{\"model\": \"$model\"}" "$PROOFMILL_MODEL_URL/v1/messages"; done`, harness.Plan)
	// The helper has no price, and so is charged at the dearest rate.
	priced := fmt.Sprintf("kind: command, provider: anthropic, base_url: %q, model: large, prices: {input: 100, output: 1000}", provider.URL)
	service := harness.NewService(t, config+strings.Replace(w.agent.Config("none"), "kind: command", priced, 1))
	service.Env = []string{"ANTHROPIC_API_KEY=the-key"}
	w.serve(service)
	sim.DeliverTo(service.URL + "/webhook/github")
	w.planned()

	var got []string
	for _, cost := range gjson.Get(w.dashboard()("/api/v1/trends"), "costs").Array() {
		if cost.Get("tokens").Int() > 0 {
			got = append(got, fmt.Sprintf("%s %d $%.3f", cost.Get("model"), cost.Get("tokens").Int(), cost.Get("usd").Float()))
		}
	}
	w.equal("the costs", strings.Join(got, ", "), "large 2200 $0.400, helper 1100 $0.048")
}
