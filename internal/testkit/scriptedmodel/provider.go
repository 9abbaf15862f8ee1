package scriptedmodel

import (
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// What the providers do around a model, as their documentation describes it.

// Retired is a model that the provider once had.
const Retired = "claude-sonnet-4-5"

// listed are the models in the provider's list. Any name but Retired is answered, as a gateway might.
var listed = []string{"text-embedding-3-small", "claude-opus-5-5", "claude-sonnet-5-5", "claude-haiku-5-5", "gpt-6.3-astra"}

// thinksAdaptively matches the models that take no budget for thinking.
var thinksAdaptively = regexp.MustCompile(`^claude-[a-z]+-[5-9]`)

// OutOfCredit answers as each provider does when the money has run out: with the status of a rate limit.
func OutOfCredit() Step {
	return Step{status: http.StatusTooManyRequests, failure: func(anthropic bool) object {
		if anthropic {
			return object{"type": "rate_limit_error", "message": "Access resumes next month.", "details": object{"error_code": "enforced_spend_limit_reached"}}
		}
		return object{"type": "insufficient_quota", "code": "credit_balance_exhausted", "message": "No credits remain."}
	}}
}

// InWorkspace makes every key one that must name this workspace.
func InWorkspace(id string, provider http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Anthropic-Workspace-Id") != id {
			badRequest("anthropic-workspace-id is required with this key; send a workspace's id.").fail(w, r)
			return
		}
		provider.ServeHTTP(w, r)
	})
}

func badRequest(message string) Step {
	return Step{status: http.StatusBadRequest, failure: func(bool) object { return object{"type": "invalid_request_error", "message": message} }}
}

func noSuchModel(model string) Step {
	return Step{status: http.StatusNotFound, failure: func(anthropic bool) object {
		if anthropic {
			return object{"type": "not_found_error", "message": "model: " + model}
		}
		return object{"type": "invalid_request_error", "code": "model_not_found", "message": model + " does not exist."}
	}}
}

// objection returns how a real provider would turn a request down, if it would.
func objection(r *http.Request, request gjson.Result) (Step, bool) {
	model := request.Get("model").Str
	lite := slices.ContainsFunc(request.Get("input").Array(), func(item gjson.Result) bool { return item.Get("type").Str == "additional_tools" })
	switch {
	case strings.HasPrefix(model, Retired):
		return noSuchModel(model), true
	case thinksAdaptively.MatchString(model) && request.Get("thinking.budget_tokens").Exists():
		return badRequest("this model takes no thinking.budget_tokens"), true
	case lite && strings.HasPrefix(r.Header.Get("Originator"), "codex") && r.Header.Get("X-OpenAI-Internal-Codex-Responses-Lite") == "":
		return badRequest("additional_tools came without the header that announces them"), true
	}
	return Step{}, false
}

func (s Step) fail(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if s.retryAfter != "" {
		w.Header().Set("Retry-After", s.retryAfter)
	}
	w.WriteHeader(s.status)
	_, _ = io.WriteString(w, encode(object{"type": "error", "error": s.failure(r.Header.Get("X-Api-Key") != "")}))
}

func listModels(w http.ResponseWriter, _ *http.Request) {
	var data []object
	for _, id := range listed {
		data = append(data, object{"id": id})
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, encode(object{"data": data}))
}
