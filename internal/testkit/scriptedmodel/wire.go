package scriptedmodel

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// answer is either text, or a call of a tool with JSON arguments.
type answer struct{ id, model, text, tool, arguments string }

func (s Step) answer(request gjson.Result) answer {
	a := answer{id: rand.Text(), model: request.Get("model").Str}
	switch {
	case s.shell != "":
		a.tool, a.arguments = offered(request, "Bash", "bash", "run_shell_command"), encode(object{"command": s.shell})
		if a.tool == "" { // Codex takes this call even when it does not list the tool
			a.tool, a.arguments = "exec_command", encode(object{"cmd": s.shell})
		}
	case s.envelope != "":
		a.tool, a.arguments = offered(request, "StructuredOutput", "submit"), s.envelope
	}
	a.text = cmp.Or(s.text, s.envelope)
	return a
}

// offered looks in the conversation too, where clients of the newest OpenAI models list their tools.
func offered(request gjson.Result, names ...string) string {
	for _, tool := range append(request.Get("tools").Array(), request.Get("input.#.tools|@flatten").Array()...) {
		if name := cmp.Or(tool.Get("name").Str, tool.Get("function.name").Str); slices.Contains(names, name) {
			return name
		}
	}
	return ""
}

func encode(value object) string {
	data, _ := json.Marshal(value) // it holds only plain values
	return string(data)
}

func event(w io.Writer, kind string, fields object) {
	fields["type"] = kind
	_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, encode(fields))
}

func writeMessages(w io.Writer, a answer) {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": a.text}, "end_turn"
	if a.tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + a.id, "name": a.tool, "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": a.arguments}, "tool_use"
	}
	event(w, "message_start", object{"message": object{
		"id": "msg_" + a.id, "type": "message", "role": "assistant", "model": a.model, "content": []any{},
		"usage": object{"input_tokens": InputTokens, "output_tokens": 1},
	}})
	event(w, "content_block_start", object{"index": 0, "content_block": block})
	event(w, "content_block_delta", object{"index": 0, "delta": delta})
	event(w, "content_block_stop", object{"index": 0})
	event(w, "message_delta", object{"delta": object{"stop_reason": reason}, "usage": object{"output_tokens": OutputTokens}})
	event(w, "message_stop", object{})
}

func writeResponses(w io.Writer, a answer) {
	item := object{"type": "message", "id": "msg_" + a.id, "role": "assistant", "content": []object{{"type": "output_text", "text": a.text}}}
	if a.tool != "" {
		item = object{"type": "function_call", "id": "fc_" + a.id, "call_id": "call_" + a.id, "name": a.tool, "arguments": a.arguments}
	}
	event(w, "response.created", object{"response": object{"id": "resp_" + a.id}})
	event(w, "response.output_item.added", object{"item": item})
	event(w, "response.output_item.done", object{"item": item})
	event(w, "response.completed", object{"response": object{"id": "resp_" + a.id, "status": "completed", "usage": object{
		"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
	}}})
}

func writeChat(w io.Writer, a answer) {
	delta, reason := object{"role": "assistant", "content": a.text}, "stop"
	if a.tool != "" {
		call := object{"index": 0, "id": "call_" + a.id, "type": "function", "function": object{"name": a.tool, "arguments": a.arguments}}
		delta, reason = object{"role": "assistant", "tool_calls": []object{call}}, "tool_calls"
	}
	_, _ = fmt.Fprintf(w, "data: %s\n\ndata: %s\n\ndata: [DONE]\n\n",
		encode(object{"id": a.id, "choices": []object{{"index": 0, "delta": delta, "finish_reason": reason}}}),
		encode(object{"id": a.id, "choices": []object{}, "usage": object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens}}))
}
