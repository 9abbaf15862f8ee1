package node

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"proofmill/forge"
	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/text/redact"
	"proofmill/internal/text/secrets"
	"proofmill/internal/workflow/render"
)

// Session does the nodes of one run for as long as one lease lasts.
type Session struct {
	*Tools
	// Redactor also knows the secrets, which are those that the run's work has held.
	Redactor *redact.Redactor
	secrets  []string
	// leaks is what each scan found, by base and tree.
	leaks map[string][]secrets.Leak

	code  Code
	lease store.Lease

	folder *workFolder
	repo   *git.Repo
	bench  *testrun.Workbench
	// stored names the objects of the pack that the store holds.
	stored []string
	// prepared is set when the base was fetched under this lease.
	prepared bool
	// linked notes the commits whose submodules and large files were fetched, with what is missing.
	linked map[string][]string

	r      run.Run
	step   run.Step
	files  map[string][]byte
	large  map[string]string
	trace  *tracer
	judged []judge.Result
	// verdict is the last that the node showed.
	verdict *judge.Verdict
	// question is set while an aside answers one.
	question *render.Question
}

// Open starts a session. It touches nothing until a node runs.
func (t *Tools) Open(code Code, lease store.Lease) *Session {
	return &Session{Tools: t, Redactor: t.Redactor, leaks: map[string][]secrets.Leak{}, code: code, lease: lease}
}

// Close removes what the session put on disk.
func (s *Session) Close() error {
	if s.folder == nil {
		return nil
	}
	return s.folder.remove()
}

func (s *Session) mirror() git.Mirror {
	return git.Mirror{Dir: s.Folders.mirror(s.r.RepoKey())}
}

// fetch returns a branch's commit on the forge.
func (s *Session) fetch(ctx context.Context, branch string) (string, error) {
	remote, err := s.remoteWith(ctx, git.BranchRef(branch))
	if err != nil {
		return "", err
	}
	commit, err := s.mirror().Fetch(ctx, remote, branch)
	if errors.Is(err, git.ErrNoBranch) && s.r.Setup != nil && branch == s.r.Setup.BaseBranch {
		err = errors.Join(errBaseGone, err)
	}
	if err != nil {
		return "", fmt.Errorf("fetch %s: %w", branch, err)
	}
	return commit, s.openRepo()
}

// downloader is a forge whose repository may be a partial clone.
type downloader interface {
	Download(ctx context.Context, repo forge.Repo, revisions ...string) error
}

// remoteWith returns where to fetch a ref, or a commit by its id, once its files are there.
func (s *Session) remoteWith(ctx context.Context, ref string) (forge.Remote, error) {
	remote, err := s.code.Remote(ctx, s.r.Repo, false)
	if clone, ok := s.code.(downloader); ok && err == nil && remote.Partial != "" {
		err = clone.Download(ctx, s.r.Repo, ref)
	}
	return remote, err
}

// fetchTip returns the base branch's commit.
func (s *Session) fetchTip(ctx context.Context) (string, error) {
	tip, err := s.fetch(ctx, s.r.Setup.BaseBranch)
	if err == nil {
		s.repo.Mirrored(tip)
	}
	return tip, err
}

func (s *Session) openRepo() (err error) {
	if s.repo != nil {
		return nil
	}
	if s.folder == nil {
		if s.folder, err = s.Folders.newWorkFolder(s.r); err != nil {
			return err
		}
	}
	s.repo, err = git.NewRepo(s.folder.repo(), s.mirror().Objects())
	return err
}

// restore brings back the run's commits, on a worker that may never have seen its repository.
func (s *Session) restore(ctx context.Context) error {
	if err := s.refreshName(ctx); err != nil || s.stored != nil {
		return err
	}
	round := s.r.Round()
	for _, commit := range slices.Compact([]string{round.Tip, round.Base}) {
		if err := s.obtain(ctx, commit); err != nil {
			return err
		}
	}
	pack, err := s.Store.OpenFile(ctx, s.r.ID, run.PackFile)
	if err == nil {
		err = s.repo.Unpack(ctx, pack)
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	s.stored = s.objects()
	return nil
}

// refreshName asks once a lease, since the repository may have been renamed while the run waited.
func (s *Session) refreshName(ctx context.Context) error {
	if s.stored != nil || s.r.Local() {
		return nil
	}
	repository, err := s.code.Repository(ctx, s.r.Repo)
	if err == nil {
		s.r.Repo = repository.Repo
	}
	return err
}

// obtain makes sure that the mirror has a commit of the base branch's.
func (s *Session) obtain(ctx context.Context, commit string) error {
	// A mirror that has fetched nothing does not yet know the repository's hash.
	if s.repo == nil && s.mirror().Holds(ctx, commit) {
		if err := s.openRepo(); err != nil {
			return err
		}
	}
	if s.repo == nil || !s.repo.Has(ctx, commit) {
		if _, err := s.fetch(ctx, s.r.Setup.BaseBranch); err != nil {
			return err
		}
		if err := s.fetchRewritten(ctx, commit); err != nil {
			return err
		}
	}
	s.repo.Mirrored(commit)
	return nil
}

// fetchRewritten asks by id for a commit that a forced push took off its branch.
func (s *Session) fetchRewritten(ctx context.Context, commit string) error {
	if s.repo.Has(ctx, commit) {
		return nil
	}
	remote, err := s.remoteWith(ctx, commit)
	if err == nil {
		_, err = s.mirror().FetchRef(ctx, remote, commit)
	}
	if err != nil {
		return fmt.Errorf("fetch the base commit %s: %w", commit, err)
	}
	return nil
}

// workbench returns the one for the round's base.
func (s *Session) workbench(ctx context.Context) (*testrun.Workbench, error) {
	bench := s.benchOn(s.r.Round().Base, s.r.Setup.Config)
	if s.bench != nil && s.bench.Base == bench.Base && s.bench.Toolchain == bench.Toolchain && s.bench.Store == bench.Store {
		return s.bench, nil
	}
	for _, commit := range []string{bench.Base, s.r.Round().Tip} {
		if _, err := s.fetchLinked(ctx, commit); err != nil {
			return nil, err
		}
	}
	var err error
	s.bench, err = testrun.New(ctx, bench)
	return s.bench, err
}

func (s *Session) benchOn(base string, settings config.Config) testrun.Options {
	bench := testrun.Options{
		Sandbox: s.Sandbox.WithRegistries(s.RegistriesFor(s.r.Forge, s.r.Repo.Name)),
		Repo:    s.repo, Base: base, Config: settings, Libraries: s.Folders.libraries(),
		Cache: s.Folders.cache(s.r.RepoKey()), Store: redacted{s.Store.Shared(s.r.RepoKey()), s.Redactor, s.r.Round().Cause == run.Recheck},
		Trace: func(kind, text string) { s.trace.add(EventCommand, kind+": "+text) },
	}
	bench.Untrusted = s.r.Inspection != nil && s.r.Inspection.Untrusted
	if plan := s.r.Approved(); plan != nil {
		bench.Toolchain = plan.Body.Toolchain
		s.repo.Expect(git.Expected{Patterns: plan.Body.Writes, Match: config.Matches})
	}
	return bench
}

// commit makes a commit of a tree on the round's parents.
func (s *Session) commit(ctx context.Context, tree, message string) (string, error) {
	return s.repo.Commit(ctx, git.Commit{Tree: tree, Parents: s.parents(), Message: message})
}

// author makes a commit that people will see.
func (s *Session) author(ctx context.Context, commit git.Commit) (string, error) {
	identity, err := s.code.Identity(ctx, s.r.Repo)
	if err != nil {
		return "", err
	}
	commit.Name, commit.Email = identity.Name, identity.Email
	return s.repo.Commit(ctx, commit)
}

func (s *Session) commitMessage(ctx context.Context) (string, error) {
	identity, err := s.code.Identity(ctx, s.r.Repo)
	if err != nil {
		return "", err
	}
	return render.CommitMessage(s.r, identity)
}

func (s *Session) parents() []string {
	if round := s.r.Round(); round.Merging != "" {
		return []string{round.Start, round.Merging}
	}
	return []string{s.r.Round().Start}
}

// setWork makes a tree the round's work.
func (s *Session) setWork(ctx context.Context, tree string) error {
	round := s.r.Round()
	current, err := s.repo.Tree(ctx, round.Work)
	if err != nil || current == tree {
		return err
	}
	if err := s.checkSize(ctx, tree, func(git.Change) bool { return true }); err != nil {
		return err
	}
	round.Candidate = ""
	round.Work, err = s.commit(ctx, tree, "Work in progress")
	return err
}
