package agent

import (
	"cmp"
	"os"
	"strings"

	"github.com/tidwall/gjson"
)

// claude is Claude Code.
var claude = kind{
	providers:  []string{anthropic},
	install:    "run npm install -g @anthropic-ai/claude-code",
	args:       claudeArgs,
	configure:  configureClaude,
	read:       readClaude,
	transcript: "projects/*/%s.jsonl",
}

const claudeTools = "Bash,Read,Edit,Write"

func claudeArgs(t *turn) []string {
	args := []string{
		"-p", "--output-format", "stream-json", "--verbose", "--tools", claudeTools, "--json-schema", string(t.call.Schema),
		// Safe mode alone still applies the repository's variables and runs its apiKeyHelper.
		"--setting-sources", "user", "--strict-mcp-config", "--safe-mode",
	}
	if os.Geteuid() == 0 && !t.box.Confined() { // it will not skip permissions as root
		args = append(args, "--allowedTools", claudeTools)
	} else {
		args = append(args, "--dangerously-skip-permissions")
	}
	if t.cfg.Model != "" {
		args = append(args, "--model", t.cfg.Model)
	}
	if t.resumed != nil {
		args = append(args, "--resume", t.resumed.ID)
	}
	return args
}

func configureClaude(t *turn, modelURL string) (map[string]string, []string) {
	return nil, []string{
		"CLAUDE_CONFIG_DIR=" + t.inside(""), "ANTHROPIC_BASE_URL=" + modelURL, "ANTHROPIC_API_KEY=" + t.model.Token(),
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=2",
	}
}

func readClaude(t *turn, event gjson.Result) {
	switch event.Get("type").Str {
	case "assistant", "user":
		for _, block := range event.Get("message.content").Array() {
			readClaudeBlock(t, block, event.Get("type").Str == "assistant")
		}
	case "result":
		t.sessionID = event.Get("session_id").Str
		if output := event.Get("structured_output"); output.IsObject() {
			t.answer = output.Raw
		}
		subtype := event.Get("subtype").Str
		t.correctable = subtype == "error_max_structured_output_retries"
		if event.Get("is_error").Bool() {
			t.failure = cmp.Or(event.Get("result").Str, event.Get("errors.0").Str, subtype)
		}
	}
}

func readClaudeBlock(t *turn, block gjson.Result, fromModel bool) {
	switch kind := block.Get("type").Str; {
	case kind == "text" && fromModel:
		t.say(block.Get("text").Str)
	case kind == "tool_use":
		t.trace.add(EventTool, toolCall(block.Get("name").Str, block.Get("input")))
		if block.Get("name").Str == "StructuredOutput" {
			t.answer = block.Get("input").Raw
		}
	case kind == "tool_result":
		t.trace.add(EventResult, contentText(block.Get("content")))
	}
}

// toolCall shows a shell command as it would be typed, and other arguments as JSON.
func toolCall(name string, input gjson.Result) string {
	return name + " " + cmp.Or(input.Get("command").Str, input.Raw)
}

// contentText reads a string, or a list of blocks.
func contentText(content gjson.Result) string {
	var parts []string
	for _, block := range content.Array() {
		if text := cmp.Or(block.Str, block.Get("text").Str); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n")
}
