package local

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"proofmill/forge"
)

// Trunk names the branch that work is merged into: the remote's default one if git knows it, or else a usual name.
// Of a local branch and its remote's, it takes whichever has more of a commit's history.
func Trunk(ctx context.Context, repo forge.Repo, head string) (string, error) {
	names := []string{"main", "master", "trunk", "develop"}
	if configured, err := git(ctx, repo.Name, "config", "init.defaultBranch"); err == nil {
		names = append(names, configured)
	}
	if ref, err := git(ctx, repo.Name, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"); err == nil {
		names = append([]string{strings.TrimPrefix(ref, "refs/remotes/origin/")}, names...)
	}
	for _, name := range names {
		_, noLocal := Resolve(ctx, repo, "refs/heads/"+name)
		_, noRemote := Resolve(ctx, repo, "refs/remotes/origin/"+name)
		switch {
		case noLocal == nil && (noRemote != nil || isNearer(ctx, repo, head, name)):
			return name, nil
		case noRemote == nil:
			return "origin/" + name, nil
		}
	}
	return "", errors.New("the repository has no default branch that git knows of, and none named main or master; name one with --base")
}

// isNearer is false of a local branch that holds the commit itself, whose unpushed work is then what there is to judge.
func isNearer(ctx context.Context, repo forge.Repo, head, branch string) bool {
	own, _ := git(ctx, repo.Name, "merge-base", head, "refs/heads/"+branch) // with none, the remote's is taken
	remote, _ := git(ctx, repo.Name, "merge-base", head, "refs/remotes/origin/"+branch)
	_, err := git(ctx, repo.Name, "merge-base", "--is-ancestor", remote, own)
	return own != head && own != remote && err == nil
}

// Step is one commit of a history, with its first parent. A root, or the end of a shallow clone, has no parent.
type Step struct{ Commit, Parent, Subject string }

// FirstParents lists the commits of some revisions along their first parents, oldest first.
func FirstParents(ctx context.Context, repo forge.Repo, revisions string, most int) ([]Step, error) {
	out, err := git(ctx, repo.Name, "log", "--first-parent", "--no-show-signature", "--reverse", "--format=%H%x00%P%x00%s", "-n", strconv.Itoa(most), "--end-of-options", revisions, "--")
	var steps []Step
	for line := range strings.Lines(out) {
		if fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\x00", 3); len(fields) == 3 {
			parent, _, _ := strings.Cut(fields[1], " ")
			steps = append(steps, Step{fields[0], parent, fields[2]})
		}
	}
	return steps, err
}

// Uncommitted reports whether the work tree differs from its commit, new files included.
func Uncommitted(ctx context.Context, repo forge.Repo) bool {
	changes, err := git(ctx, repo.Name, "--no-optional-locks", "status", "--porcelain")
	return err == nil && changes != ""
}

// FirstChanged names the first file of a commit that is not as in another, or "" if git names none.
func FirstChanged(ctx context.Context, repo forge.Repo, from, to string) string {
	names, _ := git(ctx, repo.Name, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", "--end-of-options", from, to)
	first, _, _ := strings.Cut(names, "\x00")
	return first
}

// File reads a path of a commit.
func File(ctx context.Context, repo forge.Repo, revision, path string) ([]byte, error) {
	content, err := git(ctx, repo.Name, "cat-file", "blob", revision+":"+path)
	return []byte(content), err
}
