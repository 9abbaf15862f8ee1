package agent

import (
	"cmp"
	"fmt"

	"github.com/tidwall/gjson"
)

// pi is the Pi coding agent.
var pi = kind{
	providers:  []string{anthropic, openAI, openAIChat},
	install:    "run npm install -g @mariozechner/pi-coding-agent",
	masks:      []string{".pi"},
	args:       piArgs,
	configure:  configurePi,
	read:       readPi,
	transcript: "sessions/*%s.jsonl",
}

// Pi has no flag for a schema, so the envelope is the argument of a tool.
const piExtension = `export default (pi) => pi.registerTool({
  name: "submit",
  label: "Submit",
  description: "Hand in your final answer, the envelope. Call this once, when the work is done.",
  promptSnippet: "Hand in your final answer",
  parameters: %s,
  execute: async (id, envelope) => ({ content: [{ type: "text", text: "Received." }], details: envelope, terminate: true }),
});
`

func piArgs(t *turn) []string {
	args := []string{
		"-p", "--mode", "json", "--provider", t.cfg.Provider, "--model", piModel(t),
		"--no-extensions", "--no-skills", "--no-prompt-templates", "--no-themes", "--no-context-files",
		"-e", t.inside("submit.js"), "--session-dir", t.inside("sessions"),
	}
	if t.resumed != nil {
		args = append(args, "--session", t.inside(t.resumed.File))
	}
	return args
}

func piModel(t *turn) string { return cmp.Or(t.cfg.Model, providers[t.cfg.Provider].model) }

func configurePi(t *turn, modelURL string) (map[string]string, []string) {
	// Pi knows the models of the first two providers, with their sizes; the third it has to be told.
	models := ""
	if t.cfg.Provider == openAIChat {
		models = fmt.Sprintf(`,"api":"openai-completions","models":[{"id":%s}]`, quote(piModel(t)))
	}
	if t.cfg.Provider != anthropic {
		modelURL += "/v1"
	}
	return map[string]string{
		"submit.js": fmt.Sprintf(piExtension, t.call.Schema),
		"models.json": fmt.Sprintf(`{"providers":{%s:{"baseUrl":%s,"apiKey":%s%s}}}`,
			quote(t.cfg.Provider), quote(modelURL), quote(tokenEnv), models),
		"settings.json": `{"retry":{"enabled":false,"provider":{"maxRetries":0}}}`,
	}, []string{"PI_CODING_AGENT_DIR=" + t.inside(""), "PI_OFFLINE=1"}
}

func readPi(t *turn, event gjson.Result) {
	switch event.Get("type").Str {
	case "session":
		t.sessionID = event.Get("id").Str
	case "tool_execution_start":
		t.trace.add(EventTool, toolCall(event.Get("toolName").Str, event.Get("args")))
	case "tool_execution_end":
		t.trace.add(EventResult, contentText(event.Get("result.content")))
		if event.Get("toolName").Str == "submit" && !event.Get("isError").Bool() {
			t.answer = event.Get("result.details").Raw
		}
	case "message_end":
		if message := event.Get("message"); message.Get("role").Str == "assistant" {
			t.say(contentText(message.Get("content")))
			t.failure = message.Get("errorMessage").Str
		}
	}
}
