package proxy

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

const (
	countEndpoint = "/messages/count_tokens"
	chatEndpoint  = "/chat/completions"
	maxBody       = 32 << 20
)

// passedHeaders leave out any header by which an agent could steer a gateway or choose an account.
var passedHeaders = []string{
	"Accept", "User-Agent", "Anthropic-Version", "Anthropic-Beta", "Openai-Beta", "X-App", "Originator", "Session_id", "Session-Id",
	"X-Openai-Internal-Codex-Responses-Lite", // says where in the body Codex has put its tools
}

// standardTiers cost no more than a model's list price.
var standardTiers = []string{"", "auto", "default", "standard", "standard_only", "flex"}

// localTools are the types of tool that run in the sandbox. The provider runs any other tool
// on its own network, which would be a way out.
var localTools = []any{nil, "custom", "function", "namespace", "local_shell", "apply_patch"}

// screen returns the request to send on, or why it is refused.
func screen(r *http.Request, endpoint string) (upstreamCall, error) {
	call := upstreamCall{endpoint: endpoint, header: http.Header{}}
	for _, name := range passedHeaders {
		if values := r.Header.Values(name); values != nil {
			call.header[name] = values
		}
	}
	if r.URL.Query().Get("beta") == "true" {
		call.query = "beta=true"
	}
	var err error
	if call.body, err = io.ReadAll(io.LimitReader(r.Body, maxBody)); err != nil {
		return call, err
	}
	var fields map[string]any
	if json.Unmarshal(call.body, &fields) != nil || fields == nil {
		return call, fmt.Errorf("the body is not a JSON object of at most %d MiB", maxBody>>20)
	}
	call.model, _ = fields["model"].(string)
	for _, option := range []string{"service_tier", "speed"} {
		tier, _ := fields[option].(string)
		if !slices.Contains(standardTiers, tier) {
			call.tier = option + " " + strings.ReplaceAll(tier, "/", " ")
		}
	}
	if err := errors.Join(checkOptions(fields), checkContent(fields)); err != nil {
		return call, err
	}
	if endpoint == chatEndpoint && fields["stream"] == true {
		call.body, err = askForUsage(call.body)
	}
	return call, err
}

func checkOptions(fields map[string]any) error {
	for _, name := range []string{"mcp_servers", "web_search_options", "container", "background", "prompt"} {
		if value := fields[name]; value != nil && value != false {
			return fmt.Errorf("%q asks the provider to act outside the sandbox", name)
		}
	}
	return nil
}

// checkContent looks for hosted tools, and for files that the provider would download.
func checkContent(value any) error {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if err := checkContent(item); err != nil {
				return err
			}
		}
	case map[string]any:
		if isLink(value["image_url"]) || isLink(value["file_url"]) || isLink(value["source"]) {
			return errors.New("the provider may not be asked to download a file")
		}
		if value["type"] == "tool_use" { // its input is the model's own words
			return nil
		}
		// Only the conversation is searched: a schema may hold any key.
		conversation := []any{value["messages"], value["system"], value["input"], value["content"], value["output"], value["source"]}
		return errors.Join(checkTools(value["tools"]), checkContent(conversation))
	}
	return nil
}

func checkTools(value any) error {
	tools, _ := value.([]any)
	for _, item := range tools {
		tool, _ := item.(map[string]any)
		kind := tool["type"]
		if !slices.Contains(localTools, kind) && (kind != "tool_search" || tool["execution"] != "client") {
			return fmt.Errorf("the tool %.40q would run at the provider", fmt.Sprint(kind))
		}
		if err := checkTools(tool["tools"]); err != nil {
			return err
		}
	}
	return nil
}

func isLink(value any) bool {
	if object, ok := value.(map[string]any); ok {
		value = object["url"]
	}
	text, _ := value.(string)
	return text != "" && !strings.HasPrefix(text, "data:")
}

// askForUsage is needed because a chat stream reports none by default.
func askForUsage(body []byte) ([]byte, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(body, &fields); err != nil {
		return nil, err
	}
	fields["stream_options"] = json.RawMessage(`{"include_usage":true}`)
	return json.Marshal(fields)
}
