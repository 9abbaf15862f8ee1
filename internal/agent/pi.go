package agent

import (
	"fmt"

	"github.com/tidwall/gjson"
)

// pi is the Pi coding agent.
var pi = kind{
	providers:    []string{anthropic, openAI, openAIChat},
	install:      "run npm install -g @earendil-works/pi-coding-agent",
	masks:        []string{".pi"},
	choosesByEnv: true,
	args:         piArgs,
	configure:    configurePi,
	read:         readPi,
	transcript:   "sessions/*%s.jsonl",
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
		"-p", "--mode", "json",
		"--no-extensions", "--no-skills", "--no-prompt-templates", "--no-themes", "--no-context-files",
		"-e", t.inside("submit.js"), "--session-dir", t.inside("sessions"),
	}
	if t.modelName != "" {
		args = append(args, "--provider", t.cfg.Provider, "--model", t.modelName)
	}
	if t.resumed != nil {
		args = append(args, "--session", t.inside(t.resumed.File))
	}
	return args
}

// Warming the cache would spend money while a long test runs.
const piSettings = `{"retry":{"enabled":false,"provider":{"maxRetries":0}},"defaultProjectTrust":"never","cacheWarming":"off"}`

func configurePi(t *turn, modelURL string) (map[string]string, []string) {
	// Pi knows the models of the first two providers, with their sizes. The third provider's model must be declared.
	provider, models := t.cfg.Provider, ""
	switch {
	case provider == openAIChat && t.modelName == "":
		provider = openAI // only to learn its default
	case provider == openAIChat:
		models = fmt.Sprintf(`,"api":"openai-completions","models":[{"id":%s}]`, quote(t.modelName))
	}
	if provider != anthropic {
		modelURL += "/v1"
	}
	return map[string]string{
		"submit.js": fmt.Sprintf(piExtension, t.call.Schema),
		"models.json": fmt.Sprintf(`{"providers":{%s:{"baseUrl":%s,"apiKey":%s%s}}}`,
			quote(provider), quote(modelURL), quote(t.model.Token()), models),
		"settings.json": piSettings,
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
