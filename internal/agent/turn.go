package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/agent/proxy"
	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/egress"
	"proofmill/internal/text/redact"
)

// The turn's folder holds the agent's settings, session and envelope. It is
// made anew each time and is not the home, which the repository's set-up can write.
const (
	folder       = "agent"
	schemaFile   = "schema.json"
	envelopeFile = "envelope.json"
	tokenEnv     = "PROOFMILL_MODEL_TOKEN"
)

// turn is one process of an agent.
type turn struct {
	*Agent
	call    Call
	box     *sandbox.Box
	resumed *session
	trace   *trace
	model   *proxy.Model
	// modelName is empty when the CLI chooses.
	modelName string
	// dryRun ends the turn at its first model call, which is not made.
	dryRun bool

	// sessionID is the id that the agent's output gave.
	sessionID string
	// lastText is the latest text that the agent wrote.
	lastText string
	// answer is the envelope in the agent's output.
	answer string
	// failure is the error in the agent's output.
	failure string
	// correctable says that the only failure is an envelope which the CLI gave up on.
	correctable bool
}

// Run has the agent work in the Box's checkout.
func (a *Agent) Run(ctx context.Context, box *sandbox.Box, call Call) (Reply, error) {
	model, err := a.modelFor(ctx, box)
	if err != nil {
		return Reply{}, err
	}
	if resumed := a.openSession(call); resumed != nil {
		reply, err := (&turn{Agent: a, call: call, box: box, modelName: model, resumed: resumed}).run(ctx)
		// Failing before any model call is how a CLI rejects a session, such as another version's.
		if _, failed := errors.AsType[*ExitError](err); !failed || reply.Usage != (Usage{}) {
			return reply, err
		}
	}
	return (&turn{Agent: a, call: call, box: box, modelName: model}).run(ctx)
}

func (t *turn) run(parent context.Context) (Reply, error) {
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	t.trace = &trace{call: t.call, redactor: redact.New(t.Secrets()...), stop: stop, dryRun: t.dryRun, room: t.box.OutputLimit()}
	if err := t.prepare(); err != nil {
		return Reply{}, fmt.Errorf("prepare agent %q: %w", t.name, err)
	}
	result, err := t.execute(ctx)
	reply := Reply{Usage: t.trace.usage()}
	if err = cmp.Or(parent.Err(), context.Cause(ctx), err, t.verdict(result)); err != nil {
		return reply, t.explain(err, nil)
	}
	reply.Envelope, reply.Session = t.envelope(), t.saveSession()
	return reply, nil
}

func (t *turn) prepare() error {
	if len(t.call.Schema) == 0 {
		t.call.Schema = []byte(`{"type":"object","properties":{}}`)
	}
	if err := t.box.Remove(sandbox.IO, folder); err != nil {
		return err
	}
	files := map[string]string{schemaFile: string(t.call.Schema)}
	if t.resumed != nil {
		// Without bubblewrap each checkout has its own path, and a CLI would go back to the old one.
		files[t.resumed.File] = strings.ReplaceAll(t.resumed.Transcript, t.resumed.Dir, t.box.Inside(sandbox.Checkout))
	}
	return t.write(files)
}

func (t *turn) execute(ctx context.Context) (sandbox.Result, error) {
	stdout, stderr := &lineWriter{each: t.readLine}, &lineWriter{each: t.trace.log}
	defer stdout.flush()
	defer stderr.flush()
	c := sandbox.Command{
		Argv:  slices.Concat(t.argv, t.kind.args(t)),
		Env:   slices.Concat(t.call.Env, []string{"PROOFMILL_ROLE=" + t.call.Role, "PROOFMILL_ATTEMPT=" + strconv.Itoa(t.call.Attempt)}),
		Stdin: strings.NewReader(t.call.Prompt), Stdout: stdout, Stderr: stderr,
		Services: t.call.Services, Network: t.call.Network, Timeout: t.call.Limit.Time,
		Programs: t.programs(), Masks: slices.Concat(t.kind.masks, t.cfg.Hide),
		OnRefused: func(host string) { t.trace.Refused(egress.Refusal(t.call.Network == sandbox.Setup, host)) },
		Streamed:  t.kind.speaks(), // events repeat themselves, so the trace counts what it keeps
	}
	if t.resumed != nil {
		c.Stdin = strings.NewReader(t.call.FollowUp)
	}
	if t.provider == nil {
		_, env := t.kind.configure(t, "")
		c.Env = slices.Concat(c.Env, env, t.operatorsEnv("", ""))
	} else {
		t.model = proxy.NewModel(*t.provider, t.trace)
		defer t.model.Close()
		c.Model = &sandbox.Model{Handler: t.model, Configure: func(url string) ([]string, error) {
			files, env := t.kind.configure(t, url)
			return slices.Concat(env, []string{tokenEnv + "=" + t.model.Token()}, t.operatorsEnv(url, t.model.Token())), t.write(files)
		}}
	}
	if t.kind.converse != nil {
		return t.kind.converse(ctx, t, c)
	}
	return t.box.Run(ctx, c)
}

// operatorsEnv is the config's env, with this turn's values filled in.
func (t *turn) operatorsEnv(modelURL, token string) (env []string) {
	fill := strings.NewReplacer("${model_url}", modelURL, "${model_token}", token, "${model}", t.cfg.Model, "${settings}", t.inside(""))
	for _, name := range slices.Sorted(maps.Keys(t.cfg.Env)) {
		env = append(env, name+"="+fill.Replace(t.cfg.Env[name]))
	}
	return env
}

// programs lists the files that the operator's command names, such as an interpreter and its script.
func (t *turn) programs() []string {
	return slices.DeleteFunc(slices.Clone(t.argv), func(word string) bool {
		info, err := os.Stat(word)
		return !path.IsAbs(word) || err != nil || !info.Mode().IsRegular()
	})
}

func (t *turn) readLine(line string) {
	if t.kind.read != nil && strings.HasPrefix(line, "{") && gjson.Valid(line) {
		t.kind.read(t, gjson.Parse(line))
	} else {
		t.trace.log(line)
	}
}

// say traces the agent's text. The last text stands in for an envelope that never came.
func (t *turn) say(text string) {
	t.lastText = text
	t.trace.add(EventText, text)
}

// verdict does not trust the exit status alone: some CLIs exit 0 after a failure.
func (t *turn) verdict(result sandbox.Result) error {
	switch {
	case result.TimedOut:
		return &LimitError{What: "time"}
	case result.Exceeded != "":
		return &LimitError{What: result.Exceeded}
	case result.ExitCode == 0 && t.failure == "", t.correctable:
		return nil
	case t.model != nil && t.model.Trouble() != nil:
		return t.model.Trouble()
	}
	return &ExitError{Code: cmp.Or(result.ExitCode, 1), Output: cmp.Or(t.trace.clean(t.failure), t.trace.lastLogs())}
}

func (t *turn) envelope() []byte {
	if t.kind.speaks() {
		return []byte(cmp.Or(t.answer, unfence(t.lastText)))
	}
	data, err := t.box.ReadFile(sandbox.IO, path.Join(folder, envelopeFile), 2*envelope.MaxSize)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		t.trace.log("the envelope cannot be read: " + err.Error())
	}
	return data
}

// unfence returns the last JSON code block of a text, or else the text.
func unfence(text string) string {
	if blocks := strings.Split("\n"+text, "\n```json\n"); len(blocks) > 1 {
		text, _, _ = strings.Cut(blocks[len(blocks)-1], "\n```")
	}
	return text
}

// inside is where the agent finds a file of the turn's folder.
func (t *turn) inside(name string) string { return path.Join(t.box.Inside(sandbox.IO), folder, name) }

func (t *turn) write(files map[string]string) (err error) {
	for name, text := range files {
		err = errors.Join(err, t.box.WriteFile(sandbox.IO, path.Join(folder, name), []byte(text)))
	}
	return err
}

// quote writes a string as JSON, which TOML and JavaScript read too.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
