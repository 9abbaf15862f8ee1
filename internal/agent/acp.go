package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"proofmill/internal/sandbox"
)

// acpAgent is any program that speaks the Agent Client Protocol on its standard input and output.
var acpAgent = kind{
	providers: []string{anthropic, openAI, openAIChat},
	install:   "install it and make it executable",
	generic:   true,
	args:      func(*turn) []string { return nil },
	configure: configureACP,
	converse:  converseACP,
}

// The protocol has no structured output, so the envelope is the end of the last message.
const acpEnvelope = "\n\nEnd your last message with the envelope, in a ```json code block. Its JSON Schema is:\n\n"

// configureACP sets the variables that the provider's own client libraries read.
func configureACP(t *turn, modelURL string) (map[string]string, []string) {
	if modelURL == "" {
		return nil, nil
	}
	format := providers[t.cfg.Provider]
	if t.cfg.Provider != anthropic {
		modelURL += "/v1"
	}
	env := []string{format.urlEnv + "=" + modelURL, format.keyEnv + "=" + t.model.Token()}
	if t.cfg.Model != "" {
		env = append(env, strings.TrimSuffix(format.keyEnv, "API_KEY")+"MODEL="+t.cfg.Model)
	}
	return nil, env
}

// converseACP runs the program for one prompt. An agent would wait for more, so it is ended once it has answered.
func converseACP(ctx context.Context, t *turn, c sandbox.Command) (sandbox.Result, error) {
	stdin, toAgent, err := os.Pipe()
	if err != nil {
		return sandbox.Result{}, err
	}
	defer func() { _, _ = stdin.Close(), toAgent.Close() }()
	fromAgent, stdout := io.Pipe()
	c.Stdin, c.Stdout = stdin, stdout

	running, stop := context.WithCancel(ctx)
	client, answered := &acpClient{turn: t, traced: map[string]bool{}}, make(chan error)
	go func() {
		err := client.prompt(running, toAgent, fromAgent)
		stop()
		_ = fromAgent.Close()
		answered <- err
	}()
	result, err := t.box.Run(running, c)
	endedByUs := running.Err() != nil && ctx.Err() == nil
	// Closing the pipes ends a conversation that still waits to read or to write.
	_, _ = stdout.Close(), stdin.Close()
	failure := <-answered
	client.finish()
	if endedByUs {
		result, err = sandbox.Result{}, nil
	}
	if failure != nil && (endedByUs || result.ExitCode == 0) {
		t.failure = failure.Error()
	}
	return result, err
}

// acpClient offers an agent neither files nor terminals: it would have to reach them from outside the sandbox.
type acpClient struct {
	turn *turn

	mu sync.Mutex
	// message gathers the chunks of the agent's current message.
	message strings.Builder
	// traced has the ids of the tool calls that are in the trace.
	traced   map[string]bool
	finished bool
}

func (c *acpClient) prompt(ctx context.Context, to io.Writer, from io.Reader) error {
	conn := acp.NewConnection(c.handle, to, from)
	conn.SetLogger(slog.New(slog.DiscardHandler))
	hello, err := acp.SendRequest[acp.InitializeResponse](conn, ctx, acp.AgentMethodInitialize, acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
	if err != nil {
		return fmt.Errorf("it does not speak the Agent Client Protocol: %w", err)
	}
	if hello.ProtocolVersion != acp.ProtocolVersionNumber {
		return fmt.Errorf("it speaks version %d of the Agent Client Protocol, not %d", hello.ProtocolVersion, acp.ProtocolVersionNumber)
	}
	opening := acp.NewSessionRequest{Cwd: c.turn.box.Inside(sandbox.Checkout), McpServers: []acp.McpServer{}}
	session, err := acp.SendRequest[acp.NewSessionResponse](conn, ctx, acp.AgentMethodSessionNew, opening)
	if err != nil {
		return fmt.Errorf("it opened no session: %w", err)
	}
	text := c.turn.call.Prompt + acpEnvelope + string(c.turn.call.Schema)
	task := acp.PromptRequest{SessionId: session.SessionId, Prompt: []acp.ContentBlock{acp.TextBlock(text)}}
	answer, err := acp.SendRequest[acp.PromptResponse](conn, ctx, acp.AgentMethodSessionPrompt, task)
	if err == nil && answer.StopReason != acp.StopReasonEndTurn {
		err = errors.New("it stopped early: " + string(answer.StopReason))
	}
	return err
}

func (c *acpClient) handle(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	switch method {
	case acp.ClientMethodSessionUpdate:
		c.update(gjson.GetBytes(params, "update.sessionUpdate").Str, gjson.GetBytes(params, "update"))
		return nil, nil
	case acp.ClientMethodSessionRequestPermission:
		c.update("tool_call", gjson.GetBytes(params, "toolCall")) // some agents announce a call in no other way
		var request acp.RequestPermissionRequest
		if err := json.Unmarshal(params, &request); err != nil {
			return nil, acp.NewInvalidParams(err.Error())
		}
		return acp.RequestPermissionResponse{Outcome: allow(request.Options)}, nil
	}
	return nil, acp.NewMethodNotFound(method)
}

// allow grants whatever is asked, since the sandbox is what confines an agent.
// It prefers to allow once: "always" may be written to a file in the checkout.
func allow(options []acp.PermissionOption) acp.RequestPermissionOutcome {
	for _, kind := range []acp.PermissionOptionKind{acp.PermissionOptionKindAllowOnce, acp.PermissionOptionKindAllowAlways} {
		if at := slices.IndexFunc(options, func(option acp.PermissionOption) bool { return option.Kind == kind }); at >= 0 {
			return acp.RequestPermissionOutcome{Selected: &acp.RequestPermissionOutcomeSelected{OptionId: options[at].OptionId}}
		}
	}
	return acp.RequestPermissionOutcome{Cancelled: &acp.RequestPermissionOutcomeCancelled{}}
}

func (c *acpClient) update(kind string, update gjson.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.finished {
		return
	}
	switch kind {
	case "agent_message_chunk":
		if c.message.Len() < maxLine {
			c.message.WriteString(update.Get("content.text").Str)
		}
	case "tool_call", "tool_call_update":
		c.endMessage()
		if id, input := update.Get("toolCallId").Str, update.Get("rawInput"); !c.traced[id] && len(input.Map()) > 0 {
			c.traced[id] = true
			c.turn.trace.add(EventTool, toolCall(cmp.Or(update.Get("kind").Str, "tool"), input))
		}
		if status := update.Get("status").Str; status == "completed" || status == "failed" {
			c.turn.trace.add(EventResult, contentText(update.Get("content.#.content")))
		}
	}
}

func (c *acpClient) endMessage() {
	if text := c.message.String(); strings.TrimSpace(text) != "" {
		c.turn.say(text)
	}
	c.message.Reset()
}

// finish keeps an update that comes late out of a turn that has ended.
func (c *acpClient) finish() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endMessage()
	c.finished = true
}
