// Package lintrun runs linters, formatters and type checkers in the sandbox.
//
// Findings are read from all of a command's output, and never from its log, whose middle may be cut.
package lintrun

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"proofmill/internal/environment"
	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/sandbox"
	"proofmill/internal/text/usertext"
	"proofmill/internal/trees"
	"proofmill/internal/workspace"
)

// Result is what one linter said of one tree.
type Result struct {
	// Findings have paths from the repository's root.
	Findings []lint.Finding `json:"findings"`
	ExitCode int            `json:"exit_code,omitempty"`
	// Stopped says which of the sandbox's limits ended the command.
	Stopped string `json:"stopped,omitempty"`
	// Trouble is set when the command was stopped, or failed and named no place.
	Trouble string `json:"trouble,omitempty"`
	// Output is the end of what a command that failed printed.
	Output    string              `json:"output,omitempty"`
	Execution workspace.Execution `json:"execution"`
	// Cached is set when an earlier Runner ran the command.
	Cached bool `json:"-"`
}

// CannotStart reports whether the command's program is missing, or may not be run.
func (c Result) CannotStart() bool { return c.ExitCode == noProgram || c.ExitCode == notExecutable }

// Unformatted is the finding for a file that a formatter would change.
const Unformatted = "It is not formatted."

// The exit statuses by which sh says that a program cannot start.
const (
	notExecutable = 126
	noProgram     = 127
)

// Runner runs the linters of one repository at one base. It is safe for concurrent use.
type Runner struct {
	pool *workspace.Pool
	// onBase has, by key, the results that this Runner has seen itself.
	onBase sync.Map
}

// New returns a Runner that has run nothing yet.
func New(pool *workspace.Pool) *Runner { return &Runner{pool: pool} }

// Survey runs each of the base's linters on the base. The results are in the order of the pool's Linters.
func (r *Runner) Survey(ctx context.Context) (all []Result, err error) {
	for _, name := range r.pool.LinterNames() {
		results, err := r.surveyGate(ctx, name)
		if err != nil {
			return nil, err
		}
		all = append(all, results...)
	}
	return all, nil
}

// key names the version of a program on the host. The tree decides the version of a program that the project installs.
func (r *Runner) key(ctx context.Context, linter lint.Linter) (string, error) {
	program, _, _ := strings.Cut(linter.Command, " ")
	return r.pool.Key(ctx, r.pool.BaseTree(), []any{linter, environment.ProgramStamp(program)})
}

// surveyGate gives one gate's commands a checkout of their own, as they have on the change.
func (r *Runner) surveyGate(ctx context.Context, name string) (checked []Result, err error) {
	checkout := r.pool.BaseCheckout()
	defer func() { err = errors.Join(err, checkout.Close()) }()
	for _, linter := range r.pool.Linters() {
		if linter.Name != name {
			continue
		}
		result, err := r.OnBase(ctx, checkout, linter)
		if err != nil {
			return nil, err
		}
		checked = append(checked, result)
	}
	return checked, nil
}

// OnBase runs a linter on the untouched base, unless its result there is cached.
func (r *Runner) OnBase(ctx context.Context, c *workspace.Checkout, linter lint.Linter) (Result, error) {
	if linter.Why != "" {
		return Result{Trouble: linter.Why}, nil
	}
	key, err := r.key(ctx, linter)
	if err != nil {
		return Result{}, err
	}
	if known, seen := r.onBase.Load(key); seen {
		return known.(Result), nil
	}
	data, err := r.pool.Store.Result(ctx, key)
	if err != nil {
		return Result{}, err
	}
	if len(data) == 0 {
		return r.OnBaseNow(ctx, c, linter)
	}
	result := Result{Cached: true}
	err = json.Unmarshal(data, &result)
	return result, err
}

// OnBaseNow runs a linter on the untouched base now, and replaces its cached result.
func (r *Runner) OnBaseNow(ctx context.Context, c *workspace.Checkout, linter lint.Linter) (Result, error) {
	key, err := r.key(ctx, linter)
	if err != nil {
		return Result{}, err
	}
	result, err := r.Run(ctx, c, linter, r.pool.Base, r.pool.BaseTree().Tree.Files)
	if err != nil {
		return result, err
	}
	r.onBase.Store(key, result)
	var data []byte
	if result.Trouble == "" { // trouble may be transient
		if data, err = json.Marshal(result); err != nil {
			return result, err
		}
	}
	return result, r.pool.Store.CacheResult(ctx, key, data)
}

// Run runs a linter on a commit or tree. A linter that takes files is given those of the files that it covers.
func (r *Runner) Run(ctx context.Context, c *workspace.Checkout, linter lint.Linter, rev string, files []string) (result Result, err error) {
	// This also takes back whatever an earlier command has fixed or formatted.
	ws, err := c.Workspace(ctx, rev)
	if failed, ok := errors.AsType[*workspace.SetupError](err); ok {
		return Result{ExitCode: 1, Trouble: failed.Headline(), Output: testresult.Excerpt(failed.Output, testresult.MaxOutput)}, nil
	}
	if err != nil {
		return result, err
	}
	r.pool.Trace("gate", linter.Typed())
	outcome, rewritten, err := r.runAndDiff(ctx, ws, linter, c.Shown().Regular(files))
	if err != nil {
		return result, err
	}
	result.ExitCode, result.Stopped = outcome.ExitCode, outcome.Stopped
	result.Findings = placed(c.Shown(), readFindings(ws, linter, outcome.report), linter, ws.Box.Inside(sandbox.Checkout))
	for _, change := range rewritten {
		result.Findings = append(result.Findings, lint.Finding{Path: change.Path, Message: Unformatted})
	}
	if outcome.ExitCode != 0 && !slices.ContainsFunc(result.Findings, func(f lint.Finding) bool { return !f.Warning }) || outcome.Stopped != "" {
		result.Trouble = outcome.trouble()
	}
	if outcome.ExitCode != 0 {
		result.Output = testresult.Excerpt(outcome.Output, testresult.MaxOutput)
	}
	result.Findings = slices.DeleteFunc(result.Findings, func(f lint.Finding) bool { return linter.Covers != nil && linter.Formats && !linter.Covers(f.Path) })
	result.Execution, err = c.Record(ctx, outcome.Outcome, linter.Script)
	return result, err
}

func readFindings(ws *workspace.Workspace, linter lint.Linter, output string) (findings []lint.Finding) {
	if linter.SARIF != "" {
		for _, name := range ws.Glob(linter.SARIF) {
			data, _ := ws.ReadFile(name) // the exit status decides; a report only adds detail
			findings = append(findings, lint.ReadSARIF(data)...)
		}
	}
	switch {
	case len(findings) > 0:
		return append(findings, lint.ReadSARIF([]byte(output))...)
	case linter.Read != nil:
		return linter.Read(output)
	}
	return lint.ReadLines(output)
}

// placed keeps the findings that are about the tree's files, in order.
func placed(v *trees.Tree, findings []lint.Finding, linter lint.Linter, root string) (kept []lint.Finding) {
	for _, f := range findings {
		file, absolute := strings.CutPrefix(f.Path, root+"/")
		if f.Path = path.Join(linter.Dir, file); absolute {
			f.Path = path.Clean(file)
		}
		if v.Entries[f.Path].Blob != "" {
			f.Line, f.Message = max(f.Line, 0), usertext.Clip(strings.ReplaceAll(f.Message, root+"/", ""), testresult.MaxOutput)
			kept = append(kept, f)
		}
	}
	slices.SortStableFunc(kept, func(a, b lint.Finding) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line)) })
	return kept
}
