package judge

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

	"proofmill/internal/judge/browser"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/sandbox"
	"proofmill/internal/text/usertext"
)

const (
	browserTime    = 5 * time.Minute
	maxScreenshots = 20
)

// browsed is what the browser saw of one tree.
type browsed struct {
	problems    []string
	screenshots []screenshot
	// stuck says why nothing could be seen.
	stuck string
}

type screenshot struct {
	name    string
	content []byte
}

func (t *trial) browser(ctx context.Context) Result {
	if t.wb.Config.Browser.Start == "" || t.docsOnly() {
		return leftOut("The config starts no web app, or only docs changed.")
	}
	var r Result
	now := t.browse(ctx, t.runnerSettings(ctx).judged, &r)
	for _, shot := range now.screenshots[:min(len(now.screenshots), maxScreenshots)] {
		digest, err := t.wb.Store.KeepBlob(ctx, shot.content)
		t.note(err)
		r.Artifacts = append(r.Artifacts, Artifact{Name: shot.name, SHA256: digest})
	}
	var before browsed
	if now.stuck != "" || len(now.problems) > 0 {
		before = t.browse(ctx, t.Base, &r)
	}
	if now.stuck != "" && before.stuck != "" {
		r.add(Warning, place{}, now.stuck)
		return r.unless("The browser cannot check the base either.")
	}
	for _, problem := range slices.DeleteFunc(append(now.problems, now.stuck), func(text string) bool { return text == "" }) {
		if slices.Contains(before.problems, problem) {
			r.add(Notice, place{}, "Also on the base: "+problem)
		} else {
			r.add(Failure, place{}, problem)
		}
	}
	return r.conclude("Chromium met no new error, and took "+plural(len(r.Artifacts), "screenshot")+".", "Chromium met errors that the base does not have.")
}

func (t *trial) browse(ctx context.Context, rev string, r *Result) (seen browsed) {
	config, purpose := t.wb.Config.Browser, "the browser checks on the change"
	if rev == t.Base {
		purpose = "the browser checks on the base"
	}
	rig := t.rig(purpose, rev)
	ws, err := rig.Workspace(ctx)
	if failed, ok := errors.AsType[*testrun.SetupError](err); ok {
		return browsed{stuck: failed.Error()}
	}
	address, parseErr := url.Parse(config.URL)
	if !t.note(errors.Join(err, parseErr)) {
		return seen
	}
	ready := `bash -c ': </dev/tcp/$0/$1' "$PROOFMILL_APP_HOST" "$PROOFMILL_APP_PORT"`
	ws.Env = append(ws.Env, "PROOFMILL_APP_HOST="+address.Hostname(), "PROOFMILL_APP_PORT="+cmp.Or(address.Port(), "80"))
	ws.Services = append(ws.Services, sandbox.Service{Name: "the web app", Run: config.Start, Ready: ready})
	if seen = t.visitPages(ctx, ws); seen.stuck != "" || config.Run == "" || !t.note(ws.Remove(config.Screenshots)) {
		return seen
	}
	outcome, execution, err := rig.Shell(ctx, purpose, testrun.Script{Run: config.Run, Timeout: cmp.Or(config.Timeout, browserTime)})
	if r.Commands = append(r.Commands, execution); t.note(err) && outcome.ExitCode != 0 {
		seen.stuck = fmt.Sprintf("`%s` exited with status %d. %s\n%s", config.Run, outcome.ExitCode, outcome.Stopped(), usertext.Tail(outcome.Output, maxMessage-200))
	}
	for _, name := range ws.Glob(config.Screenshots) {
		if content, err := ws.ReadFile(name); err == nil && len(seen.screenshots) < maxScreenshots {
			seen.screenshots = append(seen.screenshots, screenshot{name, content})
		}
	}
	return seen
}

func (t *trial) visitPages(ctx context.Context, ws *testrun.Workspace) (seen browsed) {
	config := t.wb.Config.Browser
	paths := config.Pages
	if len(paths) == 0 {
		paths = []string{"/"}
	}
	var urls []string
	for _, path := range paths {
		urls = append(urls, strings.TrimRight(config.URL, "/")+"/"+strings.TrimLeft(path, "/"))
	}
	pages, ended, err := t.inChromium(ctx, ws, urls)
	if err != nil {
		return browsed{stuck: err.Error() + ". " + ended}
	}
	for i, page := range pages {
		seen.screenshots = append(seen.screenshots, screenshot{paths[i], page.Screenshot})
		for _, problem := range page.Problems {
			seen.problems = append(seen.problems, paths[i]+": "+problem)
		}
	}
	return seen
}

// inChromium also says how the browser or the app ended, for when the visit fails.
func (t *trial) inChromium(ctx context.Context, ws *testrun.Workspace, urls []string) (pages []browser.Page, ended string, visitErr error) {
	commands, toBrowser, err := os.Pipe()
	if !t.note(err) {
		return nil, "", err
	}
	defer func() { _ = commands.Close() }()
	fromBrowser, answers := io.Pipe()
	visited := make(chan struct{})
	go func() {
		defer close(visited)
		pages, visitErr = browser.Visit(toBrowser, fromBrowser, urls)
		_, _ = toBrowser.Close(), fromBrowser.Close()
	}()
	var complaints bytes.Buffer
	result, err := ws.Box.Run(ctx, sandbox.Command{
		Argv: []string{"sh", "-c", browser.Script}, Env: ws.Env, Services: ws.Services,
		Stdin: commands, Stdout: answers, Stderr: &complaints, Timeout: cmp.Or(t.wb.Config.Browser.Timeout, browserTime),
	})
	_ = answers.Close()
	<-visited
	if visitErr != nil {
		t.note(err)
	}
	if result.ExitCode == 127 {
		return pages, "Chromium is not on PATH.", visitErr
	}
	return pages, usertext.Tail(complaints.String(), maxMessage-500), visitErr
}
