package toolbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"proofmill/internal/environment/toolchains"
	"proofmill/internal/lang"
	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workspace"
)

const (
	asked, told = "versions-asked.", "versions-told."
	// maxQuestions bounds what one call of an agent can have a registry asked.
	maxQuestions = 30
	maxAnswer    = 4 << 10
)

// Registries lists the package managers of the repository's languages that can be asked.
func (t Toolbox) Registries() []registry.Manager {
	base := t.Pool.BaseTree()
	return slices.DeleteFunc(toolchains.Tools().Managers, func(manager registry.Manager) bool {
		language := t.Pool.Paths().OfManifest(manager.Files[0])
		return manager.Versions == nil || language == nil || !base.Tree.HasProgram(manager.Versions.Client) ||
			!slices.ContainsFunc(slices.Concat(base.Projects, base.Idle), func(p lang.Project) bool { return p.Language == language.Name() })
	})
}

// AnswerQuestions serves proofmill-versions in a workspace, until stop is called.
func (t Toolbox) AnswerQuestions(ctx context.Context, ws *workspace.Workspace) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		desk := &desk{Toolbox: t, box: ws.Box}
		defer desk.close()
		for tick := time.Tick(200 * time.Millisecond); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				desk.answerAll(ctx)
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

// desk answers the questions that one agent leaves as files.
type desk struct {
	Toolbox
	box *sandbox.Box
	// base is where the registries are asked. It has none of the agent's files, so the agent cannot choose a registry.
	base     *workspace.Workspace
	answered int
}

func (d *desk) answerAll(ctx context.Context) {
	entries, _ := os.ReadDir(d.box.Host(sandbox.IO)) // it is read again in a moment
	for _, entry := range entries {
		id, isQuestion := strings.CutPrefix(entry.Name(), asked)
		if !isQuestion || ctx.Err() != nil {
			continue
		}
		question, _ := d.box.ReadFile(sandbox.IO, entry.Name(), 300) // what cannot be read is no question
		status := 0
		text, err := d.answer(ctx, string(question))
		if err != nil {
			status, text = 1, err.Error()
		}
		// An agent that spoils its own mailbox gets no answer.
		_ = d.box.WriteFile(sandbox.IO, told+id, fmt.Appendf(nil, "%d\n%s\n", status, strings.TrimSpace(text)))
		_ = d.box.Remove(sandbox.IO, entry.Name())
	}
}

func (d *desk) answer(ctx context.Context, question string) (string, error) {
	manager, name, err := readQuestion(question, d.Registries())
	if err != nil {
		return "", err
	}
	if d.answered++; d.answered > maxQuestions {
		return "", fmt.Errorf("only %d packages can be looked up in one turn", maxQuestions)
	}
	if d.base == nil {
		if d.base, err = d.Pool.OpenBare(ctx, d.Pool.Base); err != nil {
			return "", errors.New("no sandbox could be opened to ask the registry")
		}
	}
	d.Pool.Trace("versions", manager.Kind+" "+name)
	asks := assign("kind", manager.Kind) + assign("name", name) + manager.Versions.Script
	script := workspace.Script{Run: asks, Network: sandbox.Setup, Timeout: 2 * time.Minute}
	outcome, err := d.base.Run(ctx, script, nil, &workspace.Log{})
	if err != nil || outcome.ExitCode != 0 {
		return "", fmt.Errorf("the registry gave no versions of %s. %s\n%s", name, outcome.Stopped, usertext.Tail(outcome.Output, maxAnswer))
	}
	if manager.Kind == "python" { // pip starts with the newest, and the others end with it
		return usertext.Clip(outcome.Output, maxAnswer), nil
	}
	return usertext.Tail(outcome.Output, maxAnswer), nil
}

func readQuestion(question string, offered []registry.Manager) (registry.Manager, string, error) {
	kind, name, _ := strings.Cut(strings.TrimSpace(question), " ")
	usage := "usage:"
	for _, manager := range offered {
		if manager.Kind == kind && manager.Versions.Name.MatchString(name) {
			return manager, name, nil
		}
		usage += "\n  proofmill-versions " + manager.Kind + " " + manager.Versions.Example
	}
	return registry.Manager{}, "", errors.New(usage)
}

func (d *desk) close() {
	if d.base != nil {
		_ = d.base.Close() // what is left is swept at the next start
	}
}
