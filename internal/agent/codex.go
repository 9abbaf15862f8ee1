package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"proofmill/internal/sandbox"
)

// codex is OpenAI's Codex CLI.
var codex = kind{
	providers:  []string{openAI},
	install:    "run npm install -g @openai/codex",
	args:       codexArgs,
	configure:  configureCodex,
	read:       readCodex,
	transcript: "sessions/*/*/*/*%s.jsonl",
}

const strictSchemaFile = "strict-schema.json"

// An untrusted project's own config is not loaded. The features call home or run at the provider.
const codexConfig = `model_provider = "proofmill"
web_search = "disabled"
project_doc_max_bytes = 0
analytics.enabled = false
allow_login_shell = false
skills.include_instructions = false
features = { apps = false, plugins = false, hooks = false, image_generation = false }
agents.enabled = false
projects.%s.trust_level = "untrusted"

[model_providers.proofmill]
name = "proofmill"
base_url = %s
env_key = %s
wire_api = "responses"
request_max_retries = 1
stream_max_retries = 1
`

func codexArgs(t *turn) []string {
	flags := []string{
		"--json", "--dangerously-bypass-approvals-and-sandbox", "--skip-git-repo-check", "--ignore-rules",
		"--output-schema", t.inside(strictSchemaFile),
	}
	if t.cfg.Model != "" {
		flags = append(flags, "--model", t.cfg.Model)
	}
	if t.resumed != nil {
		return slices.Concat([]string{"exec", "resume"}, flags, []string{t.resumed.ID, "-"})
	}
	return slices.Concat([]string{"exec"}, flags, []string{"-"})
}

func configureCodex(t *turn, modelURL string) (map[string]string, []string) {
	return map[string]string{
		"config.toml":    fmt.Sprintf(codexConfig, quote(t.box.Inside(sandbox.Checkout)), quote(modelURL+"/v1"), quote(tokenEnv)),
		strictSchemaFile: strictSchema(t.call.Schema),
	}, []string{"CODEX_HOME=" + t.inside("")}
}

func readCodex(t *turn, event gjson.Result) {
	item := event.Get("item")
	switch event.Get("type").Str + " " + item.Get("type").Str {
	case "thread.started ":
		t.sessionID = event.Get("thread_id").Str
	case "item.started command_execution":
		t.trace.add(EventTool, toolCall("shell", item))
	case "item.completed command_execution":
		t.trace.add(EventResult, item.Get("aggregated_output").Str)
	case "item.completed file_change":
		t.trace.add(EventTool, toolCall("edit", item.Get("changes")))
	case "item.completed agent_message":
		t.say(item.Get("text").Str)
	case "item.completed error", "error ": // neither need be fatal
		t.trace.log(cmp.Or(item.Get("message").Str, event.Get("message").Str))
	case "turn.failed ":
		t.failure = cmp.Or(event.Get("error.message").Str, "the turn failed")
	}
}

// strictSchema rewrites a schema for OpenAI's strict mode, in which every field
// is required and an optional one is spelled as one that may be null.
func strictSchema(schema []byte) string {
	var root map[string]any
	if json.Unmarshal(schema, &root) != nil {
		return string(schema) // Codex says what is wrong with it
	}
	makeStrict(root)
	strict, _ := json.Marshal(root) // it came from JSON
	return string(strict)
}

func makeStrict(value any) {
	schema, _ := value.(map[string]any)
	if items := schema["items"]; items != nil {
		makeStrict(items)
	}
	fields, ok := schema["properties"].(map[string]any)
	if !ok {
		return
	}
	required, _ := schema["required"].([]any)
	for name, field := range fields {
		makeStrict(field)
		if !slices.Contains(required, any(name)) {
			fields[name] = map[string]any{"anyOf": []any{field, map[string]string{"type": "null"}}}
		}
	}
	schema["required"] = append([]string{}, slices.Sorted(maps.Keys(fields))...)
	schema["additionalProperties"] = false
}
