// Package scriptedmodel stands in for a model provider in tests. It speaks the
// Messages, Responses and Chat Completions wire formats well enough to drive the
// real agent CLIs.
//
// It keeps no state: each answer is a function of the conversation in the request.
package scriptedmodel

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// Every answer reports this usage.
const (
	InputTokens  = 1000
	OutputTokens = 100
)

// Conversation is what a request holds.
type Conversation struct {
	// Prompts are the user's turns, oldest first. There are several in a resumed session.
	Prompts []string
	// Results are the outputs of the tools called since the latest prompt.
	Results []string
	// Body is the whole request.
	Body string
}

// Prompt returns the latest prompt.
func (c Conversation) Prompt() string {
	if len(c.Prompts) == 0 {
		return ""
	}
	return c.Prompts[len(c.Prompts)-1]
}

// Step is the model's next move.
type Step struct {
	shell, envelope, text string
	status                int
	retryAfter            string
	// failure is the error object that goes with a status, in either provider's format.
	failure func(anthropic bool) object
}

// Shell runs a command in the checkout.
func Shell(command string) Step { return Step{shell: command} }

// Finish hands in an envelope, in the way that the calling agent expects.
func Finish(envelope string) Step { return Step{envelope: envelope} }

// Say answers in plain text.
func Say(text string) Step { return Step{text: text} }

// Fail answers with an HTTP status, and a Retry-After header unless that is empty.
func Fail(status int, retryAfter string) Step {
	failure := func(bool) object { return object{"message": fmt.Sprintf("scripted status %d", status)} }
	return Step{status: status, retryAfter: retryAfter, failure: failure}
}

// Handler answers requests that carry the key, and 401 to others. Give an agent its server's URL as base_url.
func Handler(key string, script func(Conversation) Step) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/models", listModels)
	for path, write := range map[string]func(io.Writer, answer){
		"/v1/messages": writeMessages, "/v1/responses": writeResponses, "/v1/chat/completions": writeChat,
	} {
		mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body) // a caller that has gone reads no answer
			request := gjson.ParseBytes(body)
			step, objected := objection(r, request)
			if !objected {
				step = script(readConversation(request))
			}
			if step.status != 0 {
				step.fail(w, r)
				return
			}
			w.Header().Set("Content-Type", "text/event-stream")
			write(w, step.answer(request))
		})
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") != key && r.Header.Get("Authorization") != "Bearer "+key {
			Fail(http.StatusUnauthorized, "").fail(w, r)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func readConversation(request gjson.Result) Conversation {
	c := Conversation{Body: request.Raw}
	for _, message := range append(request.Get("messages").Array(), request.Get("input").Array()...) {
		switch {
		case message.Get("role").Str == "user":
			c.readUser(message.Get("content"))
		case message.Get("role").Str == "tool":
			c.Results = append(c.Results, text(message.Get("content")))
		case message.Get("output").Exists():
			c.Results = append(c.Results, text(message.Get("output")))
		}
	}
	return c
}

func (c *Conversation) readUser(content gjson.Result) {
	for _, block := range content.Array() {
		words := text(block)
		switch {
		case block.Get("type").Str == "tool_result":
			c.Results = append(c.Results, text(block.Get("content")))
		case !strings.HasPrefix(words, "<system-reminder>") && !strings.HasPrefix(words, "<environment_context>"): // a CLI's own notes
			c.Prompts, c.Results = append(c.Prompts, strings.TrimSpace(words)), nil
		}
	}
}

// text reads a string, a block or a list of blocks.
func text(content gjson.Result) (all string) {
	for _, block := range content.Array() {
		all += block.Str + block.Get("text").Str
	}
	return all
}
