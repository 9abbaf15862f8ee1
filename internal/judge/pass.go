package judge

import (
	"context"
	"errors"
	"slices"
	"sync"

	"proofmill/internal/git"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang"
)

// Pass is what a gate may look at. It is safe for concurrent use.
type Pass struct {
	*Change
	Expect Expectations
	// Bench runs tests, each selection on each tree once, so that all gates share one account of what passed.
	Bench *testrun.Workbench
	Paths lang.Paths
	// Known are the gates that a criterion may name as its proof.
	Known []Gate
	// Earlier is nil unless some proofs may be kept.
	Earlier *Earlier

	read func(entries ...git.Entry) (map[string][]byte, error)

	mu        sync.Mutex
	memos     map[any]*memo
	checkouts []*testrun.Checkout
	readErr   error
}

// Request is a commit to judge, against a workbench's base.
type Request struct {
	Head string
	// Tip is the base branch's current commit, if the change must merge into a branch.
	Tip    string
	Expect Expectations
	// Known are the gates that a criterion may name as its proof.
	Known   []Gate
	Earlier *Earlier
}

// With makes a pass for a request, calls use with it, and cleans up.
// It calls use again with a new pass if the base's cached results turn out to be stale.
func With(ctx context.Context, bench *testrun.Workbench, request Request, use func(*Pass) error) error {
	change, err := readChange(ctx, bench, request.Head, request.Tip)
	if err != nil {
		return err
	}
	for {
		pass := newPass(ctx, bench, change, request.Expect)
		pass.Known, pass.Earlier = request.Known, request.Earlier
		if pass.Paths.Shipped, err = pass.findShipped(ctx); err == nil {
			err = use(pass)
		}
		if closeErr := pass.close(); closeErr != nil || !errors.Is(err, testrun.ErrStaleBaseline) {
			return errors.Join(err, closeErr)
		}
	}
}

func newPass(ctx context.Context, bench *testrun.Workbench, change *Change, expect Expectations) *Pass {
	p := &Pass{Change: change, Expect: expect, Bench: bench, Paths: bench.Paths(), memos: map[any]*memo{}}
	// Gates go through the changed files in order, so one process can read for many of their calls.
	var inOrder []git.Entry
	after := map[git.Entry]int{}
	for _, file := range change.Files {
		if lang.IsCode(file.Path) || p.Paths.IsManifest(file.Path) {
			inOrder = append(inOrder, file.Old, file.New)
			after[file.Old], after[file.New] = len(inOrder)-1, len(inOrder)
		}
	}
	p.read = func(entries ...git.Entry) (map[string][]byte, error) {
		var ahead []git.Entry
		if len(entries) > 0 {
			ahead = inOrder[after[entries[len(entries)-1]]:]
		}
		return bench.Read(ctx, entries, ahead[:min(len(ahead), maxAhead)]...)
	}
	return p
}

// maxAhead bounds the files that one process is asked for besides those that are needed.
const maxAhead = 1000

// close removes the pass's checkouts. It fails if any file could not be read,
// and then nothing that the pass was used for can be trusted.
func (p *Pass) close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	err := p.readErr
	for _, checkout := range p.checkouts {
		err = errors.Join(err, checkout.Close())
	}
	p.checkouts = nil
	return err
}

// Read returns files' contents by blob id. With reports a failure.
func (p *Pass) Read(entries ...git.Entry) map[string][]byte {
	blobs, err := p.read(entries...)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.readErr == nil {
		p.readErr = err
	}
	return blobs
}

// Text returns a file's content, which is empty if it does not exist.
func (p *Pass) Text(entry git.Entry) string { return string(p.Read(entry)[entry.Blob]) }

// EditOf returns a changed file's two texts.
func (p *Pass) EditOf(change git.Change) lang.Edit {
	return lang.Edit{File: change.Path, Before: p.Text(change.Old), After: p.Text(change.New), Added: change.Old.Blob == ""}
}

// Outline locates the tests in a file.
func (p *Pass) Outline(entry git.Entry) lang.Outline {
	outline, _ := once(p, entry, func() (lang.Outline, error) {
		return p.Paths.Of(entry.Path).Outline(entry.Path, p.Text(entry)), nil
	})
	return outline
}

// DocsOnly reports whether nothing but documentation changed.
func (p *Pass) DocsOnly() bool {
	return len(p.Files) > 0 && len(p.Changed(p.Paths.IsDoc)) == len(p.Files)
}

// Checkout returns a checkout of its own, for commands that may follow one another in it.
func (p *Pass) Checkout() *testrun.Checkout {
	checkout := p.Bench.Checkout()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.checkouts = append(p.checkouts, checkout)
	return checkout
}

// ResultOf returns what a known gate says, and runs it only if it has not run.
func (p *Pass) ResultOf(ctx context.Context, name string) (result Result, known bool, err error) {
	i := slices.IndexFunc(p.Known, func(gate Gate) bool { return gate.Name == name })
	if i < 0 {
		return Result{}, false, nil
	}
	result, err = p.run(ctx, p.Known[i])
	return result, true, err
}

// gateKey tells a gate from its fail-fast part.
type gateKey struct {
	name  string
	stage Stage
}

func (p *Pass) run(ctx context.Context, gate Gate) (Result, error) {
	return once(p, gateKey{gate.Name, gate.Stage}, func() (Result, error) { return gate.Run(ctx, p) })
}
