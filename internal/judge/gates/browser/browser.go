// Package browser is the gate that a web app starts, and that Chromium meets no error in it that the base does not have.
//
// Both the app and Chromium run in the sandbox.
package browser

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/settings"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/sandbox"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workspace"
)

const (
	defaultTimeout = 5 * time.Minute
	maxScreenshots = 20
)

// Gate returns the gate that a config describes.
func Gate(cfg config.Browser) judge.Gate {
	cfg.Timeout = cmp.Or(cfg.Timeout, defaultTimeout)
	if len(cfg.Pages) == 0 {
		cfg.Pages = []string{"/"}
	}
	return judge.Gate{Name: "browser", Stage: judge.Probing, Own: cfg.Start != "", Breakable: true, Run: gate(cfg).run}
}

type gate config.Browser

// browsed is what the browser saw of one tree.
type browsed struct {
	problems    []string
	screenshots []screenshot
	commands    []workspace.Execution
	// stuck says why nothing could be seen.
	stuck string
}

type screenshot struct {
	name    string
	content []byte
}

func (g gate) run(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	if g.Start == "" || pass.DocsOnly() {
		return judge.LeftOut("The config starts no web app, or only docs changed."), nil
	}
	var r judge.Result
	changed, err := settings.Changed.Of(ctx, pass)
	if err != nil {
		return r, err
	}
	now, err := g.browse(ctx, pass.Checkout(), changed.Judged, "the browser checks on the change")
	if err != nil {
		return r, err
	}
	for _, shot := range now.screenshots[:min(len(now.screenshots), maxScreenshots)] {
		digest, err := pass.Bench.Store.KeepBlob(ctx, shot.content)
		if err != nil {
			return r, err
		}
		r.Artifacts = append(r.Artifacts, judge.Artifact{Name: shot.name, SHA256: digest})
	}
	var before browsed
	if now.stuck != "" || len(now.problems) > 0 {
		before, err = g.browse(ctx, pass.Checkout(), pass.Base, "the browser checks on the base")
	}
	return compare(r, before, now), err
}

func compare(r judge.Result, before, now browsed) judge.Result {
	r.Commands = slices.Concat(now.commands, before.commands)
	if now.stuck != "" && before.stuck != "" {
		r.Add(judge.Warning, judge.Place{}, now.stuck)
		return r.Unless("The browser cannot check the base either.")
	}
	for _, problem := range append(now.problems, now.stuck) {
		switch {
		case problem == "":
		case slices.Contains(before.problems, problem):
			r.Add(judge.Notice, judge.Place{}, "Also on the base: "+problem)
		default:
			r.Add(judge.Failure, judge.Place{}, problem)
		}
	}
	passed := "Chromium met no new error, and took " + judge.Plural(len(r.Artifacts), "screenshot") + "."
	return r.Conclude(passed, "Chromium met errors that the base does not have.")
}

func (g gate) browse(ctx context.Context, checkout *testrun.Checkout, rev, purpose string) (browsed, error) {
	ws, err := checkout.Workspace(ctx, rev)
	if failed, ok := errors.AsType[*workspace.SetupError](err); ok {
		return browsed{stuck: failed.Error()}, nil
	}
	address, parseErr := url.Parse(g.URL)
	if err := errors.Join(err, parseErr); err != nil {
		return browsed{}, err
	}
	const ready = `bash -c ': </dev/tcp/$0/$1' "$PROOFMILL_APP_HOST" "$PROOFMILL_APP_PORT"`
	ws.Env = append(ws.Env, "PROOFMILL_APP_HOST="+address.Hostname(), "PROOFMILL_APP_PORT="+cmp.Or(address.Port(), "80"))
	ws.Services = append(ws.Services, sandbox.Service{Name: "the web app", Run: g.Start, Ready: ready})
	seen, err := g.visitPages(ctx, ws)
	if err != nil || seen.stuck != "" || g.Run == "" {
		return seen, err
	}

	if err := ws.Remove(g.Screenshots); err != nil {
		return seen, err
	}
	outcome, execution, err := checkout.Shell(ctx, purpose, workspace.Script{Run: g.Run, Timeout: g.Timeout})
	seen.commands = append(seen.commands, execution)
	if outcome.ExitCode != 0 {
		how := cmp.Or(outcome.Stopped, fmt.Sprint("it exited with status ", outcome.ExitCode))
		seen.stuck = fmt.Sprintf("`%s` failed: %s.\n%s", g.Run, how, usertext.Tail(outcome.Output, judge.MaxMessage-200))
	}
	for _, name := range ws.Glob(g.Screenshots) {
		if content, err := ws.ReadFile(name); err == nil && len(seen.screenshots) < maxScreenshots {
			seen.screenshots = append(seen.screenshots, screenshot{name, content})
		}
	}
	return seen, err
}

func (g gate) visitPages(ctx context.Context, ws *workspace.Workspace) (browsed, error) {
	var urls []string
	for _, page := range g.Pages {
		urls = append(urls, strings.TrimRight(g.URL, "/")+"/"+strings.TrimLeft(page, "/"))
	}
	pages, stuck, err := g.inChromium(ctx, ws, urls)
	seen := browsed{stuck: stuck}
	for i, page := range pages {
		seen.screenshots = append(seen.screenshots, screenshot{g.Pages[i], page.Screenshot})
		for _, problem := range page.Problems {
			seen.problems = append(seen.problems, g.Pages[i]+": "+problem)
		}
	}
	return seen, err
}

// inChromium returns the pages, or else how the browser or the app ended.
func (g gate) inChromium(ctx context.Context, ws *workspace.Workspace, urls []string) (pages []Page, stuck string, err error) {
	commands, toBrowser, err := os.Pipe()
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = commands.Close() }()
	fromBrowser, answers := io.Pipe()
	visited := make(chan error)
	go func() {
		var err error
		pages, err = Visit(toBrowser, fromBrowser, urls)
		_, _ = toBrowser.Close(), fromBrowser.Close()
		visited <- err
	}()
	var complaints bytes.Buffer
	result, err := ws.Box.Run(ctx, sandbox.Command{
		Argv: []string{"sh", "-c", Script}, Env: ws.Env, Services: ws.Services,
		Stdin: commands, Stdout: answers, Stderr: &complaints, Timeout: g.Timeout,
	})
	_ = answers.Close()
	visitErr := <-visited
	switch {
	case visitErr == nil:
		return pages, "", nil
	case result.ExitCode == 127:
		return nil, visitErr.Error() + ". Chromium is not on PATH.", err
	}
	return nil, visitErr.Error() + ". " + usertext.Tail(complaints.String(), judge.MaxMessage-500), err
}
