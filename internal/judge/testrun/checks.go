package testrun

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/sandbox"
	"proofmill/internal/text/usertext"
)

// Checked is what one check said of one tree.
type Checked struct {
	// Findings have paths from the repository's root.
	Findings []lint.Finding `json:"findings"`
	ExitCode int            `json:"exit_code,omitempty"`
	// Stopped says which of the sandbox's limits ended the command.
	Stopped string `json:"stopped,omitempty"`
	// Trouble is set when the command was stopped, or failed and named no place.
	Trouble string `json:"trouble,omitempty"`
	// Output is the end of what a command that failed printed.
	Output    string    `json:"output,omitempty"`
	Execution Execution `json:"execution"`
	// Cached is set when an earlier Workbench ran the command.
	Cached bool `json:"-"`
}

// CannotStart reports whether the command's program is missing, or may not be run.
func (c Checked) CannotStart() bool { return c.ExitCode == noProgram || c.ExitCode == notExecutable }

// Unformatted is the finding for a file that a formatter would change.
const Unformatted = "It is not formatted."

// The exit statuses by which sh says that a program cannot start.
const (
	notExecutable = 126
	noProgram     = 127
)

// Checks lists those that the base declares.
func (w *Workbench) Checks() []lint.Check { return w.checks() }

// CheckNames lists their names, once each.
func (w *Workbench) CheckNames() (names []string) {
	for _, check := range w.checks() {
		names = append(names, check.Name)
	}
	return slices.Compact(names)
}

// Survey is Baseline, and also runs each of the base's linters on it. The results are in the order of Checks.
func (w *Workbench) Survey(ctx context.Context) (base Baseline, checked []Checked, err error) {
	if base, err = w.Baseline(ctx); err != nil || base.Problem != nil {
		return base, nil, err
	}
	for _, name := range w.CheckNames() {
		results, err := w.surveyGate(ctx, name)
		if err != nil {
			return base, nil, err
		}
		checked = append(checked, results...)
	}
	return base, checked, nil
}

// surveyGate gives one gate's commands a checkout of their own, as they have on the change.
func (w *Workbench) surveyGate(ctx context.Context, name string) (checked []Checked, err error) {
	checkout := &Checkout{bench: w, fillsCache: true}
	defer func() { err = errors.Join(err, checkout.Close()) }()
	for _, check := range w.checks() {
		if check.Name != name {
			continue
		}
		result, err := checkout.CheckBase(ctx, check)
		if err != nil {
			return nil, err
		}
		checked = append(checked, result)
	}
	return checked, nil
}

// CheckBase runs a linter on the untouched base, unless its result there is cached.
func (c *Checkout) CheckBase(ctx context.Context, check lint.Check) (Checked, error) {
	w := c.bench
	if check.Why != "" {
		return Checked{Trouble: check.Why}, nil
	}
	key, err := w.lintKey(ctx, check)
	if err != nil {
		return Checked{}, err
	}
	if known, seen := w.checked.Load(key); seen {
		return known.(Checked), nil
	}
	data, err := w.Store.Result(ctx, key)
	if err != nil {
		return Checked{}, err
	}
	if len(data) == 0 {
		return c.RecheckBase(ctx, check)
	}
	result := Checked{Cached: true}
	err = json.Unmarshal(data, &result)
	return result, err
}

// RecheckBase runs a linter on the untouched base now, and replaces its cached result.
func (c *Checkout) RecheckBase(ctx context.Context, check lint.Check) (Checked, error) {
	w := c.bench
	key, err := w.lintKey(ctx, check)
	if err != nil {
		return Checked{}, err
	}
	result, err := c.Check(ctx, check, w.Base, w.base.Tree.Files)
	if err != nil {
		return result, err
	}
	w.checked.Store(key, result)
	var data []byte
	if result.Trouble == "" { // trouble may be transient
		if data, err = json.Marshal(result); err != nil {
			return result, err
		}
	}
	return result, w.Store.KeepResult(ctx, key, data)
}

func (w *Workbench) lintKey(ctx context.Context, check lint.Check) (string, error) {
	return w.key(ctx, w.base, []any{check, w.programOf(check)})
}

// programOf tells one version of a check's program on the host from another, without starting it.
func (*Workbench) programOf(check lint.Check) string {
	name, _, _ := strings.Cut(check.Command, " ")
	program, _ := exec.LookPath(name) // one that the project installs is decided by the tree
	if info, err := os.Stat(program); err == nil {
		return fmt.Sprint(program, info.ModTime().Unix())
	}
	return ""
}

// Check runs a check on a commit or tree. One that takes files is given those of these that it looks at.
func (c *Checkout) Check(ctx context.Context, check lint.Check, rev string, files []string) (result Checked, err error) {
	// This also takes back whatever an earlier check has fixed or formatted.
	ws, err := c.Workspace(ctx, rev)
	if failed, ok := errors.AsType[*SetupError](err); ok {
		return Checked{ExitCode: 1, Trouble: failed.headline(), Output: usertext.Tail(failed.Output, testresult.MaxOutput)}, nil
	}
	if err != nil {
		return result, err
	}
	c.bench.Trace("gate", check.Typed())
	outcome, rewritten, err := ws.check(ctx, check, c.shown.regular(files))
	if err != nil {
		return result, err
	}
	result.ExitCode, result.Stopped = outcome.ExitCode, outcome.Stopped
	result.Findings = c.shown.placed(ws.findings(check, outcome.report), check, ws.Box.Inside(sandbox.Checkout))
	for _, change := range rewritten {
		result.Findings = append(result.Findings, lint.Finding{Path: change.Path, Message: Unformatted})
	}
	if outcome.ExitCode != 0 && !slices.ContainsFunc(result.Findings, func(f lint.Finding) bool { return !f.Warning }) || outcome.Stopped != "" {
		result.Trouble = outcome.trouble()
	}
	if outcome.ExitCode != 0 {
		result.Output = usertext.Tail(outcome.Output, testresult.MaxOutput)
	}
	result.Findings = slices.DeleteFunc(result.Findings, func(f lint.Finding) bool { return check.Covers != nil && check.Formats && !check.Covers(f.Path) })
	result.Execution, err = c.record(ctx, outcome.Outcome, check.Script)
	return result, err
}

func (ws *Workspace) findings(check lint.Check, output string) (findings []lint.Finding) {
	if check.SARIF != "" {
		for _, name := range ws.Glob(check.SARIF) {
			data, _ := ws.ReadFile(name) // the exit status decides; a report only adds detail
			findings = append(findings, lint.ReadSARIF(data)...)
		}
	}
	switch {
	case len(findings) > 0:
		return append(findings, lint.ReadSARIF([]byte(output))...)
	case check.Read != nil:
		return check.Read(output)
	}
	return lint.ReadLines(output)
}

// regular keeps the paths that are plain files of the tree.
func (v *view) regular(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		entry := v.entries[file]
		return entry.Blob == "" || entry.Mode == git.ModeSymlink || entry.Mode == git.ModeSubmodule
	})
}

// placed keeps the findings that are about the tree's files, in order.
func (v *view) placed(findings []lint.Finding, check lint.Check, root string) (kept []lint.Finding) {
	for _, f := range findings {
		file, absolute := strings.CutPrefix(f.Path, root+"/")
		if f.Path = path.Join(check.Dir, file); absolute {
			f.Path = path.Clean(file)
		}
		if v.entries[f.Path].Blob != "" {
			f.Line, f.Message = max(f.Line, 0), usertext.Clip(strings.ReplaceAll(f.Message, root+"/", ""), testresult.MaxOutput)
			kept = append(kept, f)
		}
	}
	slices.SortStableFunc(kept, func(a, b lint.Finding) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line)) })
	return kept
}

// checkOutcome is how a check ended, with all that it printed.
type checkOutcome struct {
	Outcome
	report string
}

func (o checkOutcome) trouble() string {
	switch {
	case o.Stopped != "":
		return o.Stopped
	case o.ExitCode == noProgram:
		return "its program is missing"
	}
	return fmt.Sprint("it exited with status ", o.ExitCode)
}

// check also returns the files that a formatter changed.
func (ws *Workspace) check(ctx context.Context, check lint.Check, files []string) (outcome checkOutcome, rewritten []git.Change, err error) {
	before := ""
	if check.Formats {
		if before, err = ws.worktree.Snapshot(ctx); err != nil {
			return outcome, nil, err
		}
	}
	outcome, err = ws.runCheck(ctx, check, files)
	if err != nil || !check.Formats {
		return outcome, nil, err
	}
	after, err := ws.worktree.Snapshot(ctx)
	if err != nil || after == before {
		return outcome, nil, err
	}
	rewritten, err = ws.bench.Repo.Changes(ctx, before, after)
	return outcome, slices.DeleteFunc(rewritten, func(c git.Change) bool { return c.Old.Blob == "" || c.New.Blob == "" }), err
}

func (ws *Workspace) runCheck(ctx context.Context, check lint.Check, files []string) (outcome checkOutcome, err error) {
	var arguments []string
	for _, file := range files {
		if check.TakesFiles && check.Looks(file) {
			arguments = append(arguments, "./"+strings.TrimPrefix(file, check.Dir+"/"))
		}
	}
	if check.TakesFiles && len(arguments) == 0 {
		return outcome, nil
	}
	// Files carry both ways, since a script's length is limited and so is what a log keeps.
	const input, output = "check.sh", "check.out"
	text := "cd " + shell.Quote("./"+check.Dir) + " || exit\nset -- " + shell.Quote(arguments...) + "\n" + check.Script + "\n"
	if err := errors.Join(ws.Remove(check.SARIF), ws.Box.Clear(sandbox.IO), ws.Box.WriteFile(sandbox.IO, input, []byte(text))); err != nil {
		return outcome, err
	}
	scratch := shell.Quote(ws.Box.Inside(sandbox.IO)) + "/"
	script := Script{Run: fmt.Sprintf("sh %[1]s </dev/null >%[2]s 2>&1\nstatus=$?\ncat %[2]s\nexit $status", scratch+input, scratch+output), Env: ws.GateEnv(), Timeout: check.Timeout}
	var services []sandbox.Service
	if check.Configured {
		services = ws.Services
	}
	outcome.Outcome, err = ws.run(ctx, script, services, &log{})
	if err == nil && outcome.ExitCode == noProgram && check.Install != "" {
		ws.bench.Trace("setup", check.Install)
		outcome.Outcome, err = ws.run(ctx, Script{Run: check.Install, Env: unattended, Network: sandbox.Setup}, nil, &log{})
		if err != nil || outcome.ExitCode != 0 {
			outcome.Stopped = "its program could not be installed"
			return outcome, err
		}
		outcome.Outcome, err = ws.run(ctx, script, nil, &log{})
	}
	report, _ := ws.Box.ReadFile(sandbox.IO, output, maxReport) // without one, the exit status decides
	outcome.report = testresult.Plain(string(report))
	if outcome.Stopped != "" && outcome.Output == "" { // the script never got to print its file
		printed := &log{}
		printed.keep(report)
		outcome.Outcome = outcome.printed(printed)
	}
	return outcome, err
}

// SearchPath is the variable that puts the project's own programs before the host's.
func (ws *Workspace) SearchPath() string {
	w := ws.bench
	dirs := w.base.Programs(ws.Box.Inside(sandbox.Checkout), ws.Box.Inside(sandbox.Cache), w.checks())
	return "PATH=" + strings.Join(append(dirs, cmp.Or(w.Config.Env["PATH"], w.Sandbox.SearchPath())), ":")
}

// GateEnv is what a gate's command gets besides Env.
func (ws *Workspace) GateEnv() []string { return append(slices.Clone(unattended), ws.SearchPath()) }
