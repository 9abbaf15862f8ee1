package pipeline_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/config/yamlfile"
	"proofmill/internal/judge/gates"
	"proofmill/internal/record/pipeline"
	"proofmill/templates"
)

func library(files map[string]string) pipeline.Library {
	own := map[string][]byte{}
	for name, content := range files {
		own[".proofmill/"+name] = []byte(content)
	}
	gates := strings.Fields("scope secrets merge red-green criteria held-out tests test-integrity repository changed-files behaviour-diff well-formed manual necessity health")
	return pipeline.Library{Own: own, BuiltIn: templates.Files, Gates: gates, Agents: []string{"default"}}
}

const extending = "description: For a test.\nextends: default\nnodes:\n"

func TestProblemsNameTheirLine(t *testing.T) {
	for _, tc := range []struct{ yaml, want string }{
		{extending + "  build: {agnet: x}", `:4: unknown key "agnet"`},
		{extending + "  build:\n    next: {to: gates, max_traversal: 1}", `:5: unknown key "max_traversal"; write "max_traversals"`},
		{extending + "  build: {agent: gpt}", `:4: unknown agent "gpt"`},
		{extending + "  build: {next: gatse}", `:4: unknown node "gatse"`},
		{extending + "  review: {uses: nothing@1}", `:4: unknown step "nothing"`},
		{extending + "  review: {uses: archive-spec@2, with: {change: x}}", `:4: step "archive-spec" is at version 1`},
		{extending + "  review: {uses: archive-spec@1, with: {change: x, why: y}}", `:4: unknown input "why"`},
		{extending + "  review: {uses: archive-spec@1, with: {change: 3}}", `:4: input "change" needs a string`},
		{extending + "  spare: {run: x}", `:4: node "spare" is unreachable`},
		{extending + "  gates: {on_failure: build}", "has no budget"},
		{extending + "  red: {on_failure: [{to: test, max_traversals: 1}, red]}", "the cycle red → red has no budget"},
		{extending + "  plan: {next: test}", `"test" can write before a plan is approved`},
		{extending + "  approve: {on_failure: build}", `"build" can write before a plan is approved`},
		{extending + "  gates: {gates: [scope, tests]}", "without secrets, merge, test-integrity passing"},
		{extending + "  gates: {on_failure: publish}", `"publish" can be reached without scope`},
		{extending + "  review: {run: fmt, writes: [src], next: publish}", `"publish" can be reached without scope`},
		{extending + "  necessity: {role: builder}", "after it was published"},
		{extending + "  review: {next: {to: publish, when: {verdict: aprove}}}", `:4: unknown verdict "aprove"`},
		{extending + "  review: {writes: [x]}", `:4: "writes" means nothing`},
		{extending + "  review: {run: 'echo ${{ plan.summary }}', next: publish}", ":4: a value here would become shell text"},
		{extending + "  build: {env: {A: '${{ plan.nothing }}'}}", `:4: unknown field "nothing"`},
		{"description: The my-way pipeline\nextends: default", ":1: the description is blank, or only repeats the name"},
		{"description: Round.\nextends: other", "cycle of extends"},
		{"description: Deep.\nnodes: " + strings.Repeat("[", 5000), "nesting is deeper"},
	} {
		_, err := library(map[string]string{"pipelines/my-way.yml": tc.yaml, "pipelines/other.yml": "description: Round.\nextends: my-way"}).Load("my-way")
		if len(yamlfile.Problems(err)) == 0 || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s\ngot  %v\nwant %s", tc.yaml, err, tc.want)
		}
	}
}

func TestAPipelineIsFoundAsPeopleSaveAndNameIt(t *testing.T) {
	saved := "\ufeff" + strings.ReplaceAll(extending+"  review:\n    timeout: 5m\n", "\n", "\r\n")
	lib := library(map[string]string{"pipelines/Re\u0301vision rapide.YAML": saved, "pipelines/default.yml": extending + "  review: {next: publish}"})
	p, err := lib.Load("révision RAPIDE")
	if err != nil {
		t.Fatal(err)
	}
	if review := p.Nodes["review"]; review.Timeout.Minutes() != 5 || review.Role != "reviewer" || len(review.Next) != 1 {
		t.Errorf("review = %+v", review)
	}
}

var kinds = []string{
	"role: planner", "action: approval", "role: builder", "role: reviewer", "run: x", "action: publish",
	"gates: [scope, secrets]", "gates: [scope, secrets, tests, test-integrity, merge]",
}

// randomGraph starts from a sound chain, so that enough of what it makes is valid.
func randomGraph(random *rand.Rand) string {
	chain := []int{0, 1, 2, 7, 3, 5}
	text := "description: Made at random.\nstart: n0\nnodes:\n"
	edge := func() string {
		return fmt.Sprintf("{to: n%d, max_traversals: %d}", random.IntN(len(chain)), random.IntN(3))
	}
	for i, kind := range chain {
		if random.IntN(12) == 0 {
			kind = random.IntN(len(kinds))
		}
		var next, failure []string
		if random.IntN(5) == 0 {
			next = append(next, edge())
		}
		if i+1 < len(chain) {
			next = append(next, fmt.Sprintf("n%d", i+1))
		}
		for random.IntN(4) == 0 {
			failure = append(failure, edge())
		}
		text += fmt.Sprintf("  n%d: {%s, next: [%s], on_failure: [%s]}\n", i, kinds[kind], strings.Join(next, ", "), strings.Join(failure, ", "))
	}
	return text
}

func TestEveryValidGraphEndsAndPublishesOnlyGatedWork(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	valid, looping := 0, 0
	for range 1500 {
		text := randomGraph(random)
		p, err := library(map[string]string{"pipelines/x.yml": text}).Load("x")
		if err != nil {
			continue
		}
		valid++
		for range 20 {
			steps, problem := walk(p, random)
			if problem != "" {
				t.Fatalf("%s:\n%s", problem, text)
			}
			if steps > len(p.Nodes) {
				looping++
			}
		}
	}
	if valid < 100 || looping < 100 {
		t.Errorf("only %d graphs were valid and %d walks looped, which shows little", valid, looping)
	}
}

func walk(p *pipeline.Pipeline, random *rand.Rand) (steps int, problem string) {
	at := pipeline.Position{Node: p.Start, Traversals: map[string]int{}}
	var approved bool
	var passed []string
	for ; at.Node != ""; at.Node = p.Route(at) {
		node := p.Nodes[at.Node]
		at.Failed = random.IntN(4) == 0
		ungated := slices.ContainsFunc(gates.Required(), func(gate string) bool { return !slices.Contains(passed, gate) })
		switch steps++; {
		case steps > 1000:
			return steps, "it does not end"
		case node.Writer() && !approved:
			return steps, "it writes before approval"
		case node.Action == pipeline.Publish && ungated:
			return steps, "it publishes ungated work"
		case node.Writer():
			passed = nil
		case node.Action == pipeline.Approval || node.Role == "planner":
			approved = node.Role == "" && !at.Failed
		case !at.Failed:
			passed = append(passed, node.Gates...)
		}
	}
	return steps, ""
}

func FuzzLoad(f *testing.F) {
	f.Add(extending + "  build: {next: [gates, {to: test, when: {disputes: true}, max_traversals: 1}]}")
	f.Add("description: x y\nnodes: {a: &a {run: x}, b: *a, c: ~}")
	f.Add("nodes: {a: {uses: propose-spec@1, with: {change: [1], spec: ~}, next: [~]}}")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := library(map[string]string{"pipelines/x.yml": text}).Load("x")
		if err != nil && len(yamlfile.Problems(err)) == 0 {
			t.Fatalf("an error names no place: %v", err)
		}
		if err == nil {
			if _, problem := walk(p, rand.New(rand.NewPCG(1, 1))); problem == "it does not end" {
				t.Fatal(problem)
			}
		}
	})
}
