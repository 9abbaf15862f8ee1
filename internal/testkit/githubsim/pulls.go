package githubsim

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"proofmill/forge"
	"proofmill/internal/testkit/standin"
)

type pull struct {
	branch, base, head string
	mergeCommit        string
	// trunk is set for one in a stack.
	trunk            string
	fork, draft      bool
	reviewers        []string
	reviews, remarks []object
}

type checkRun struct {
	forge.CheckRun
	id  int64
	app string
	log string
}

type status struct{ head, context, description string }

var closing = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)`)

func (r *Repo) tip(branch string) string {
	commit, _ := r.git().Run("rev-parse", "-q", "--verify", "refs/heads/"+branch) // empty if there is none
	return commit
}

func (r *Repo) pullChanged(by string, i *issue, action string) {
	i.updated = r.sim.now()
	r.send("pull_request", by, object{"action": action, "number": i.number, "pull_request": pullJSON(r, i)})
}

// Push commits files on a branch as a person, and returns the commit. A new branch starts from the default one.
func (r *Repo) Push(by, branch string, files standin.Files) (string, error) {
	commit, err := standin.Git{As: by}.Push(r.Dir, branch, files)
	defer r.sim.lock()()
	r.branchMoved(by, branch)
	return commit, err
}

// ForcePush moves a branch to any commit.
func (r *Repo) ForcePush(by, branch, commit string) error {
	defer r.sim.lock()()
	_, err := r.git().Run("update-ref", "refs/heads/"+branch, commit)
	r.branchMoved(by, branch)
	return err
}

func (r *Repo) branchMoved(by, branch string) {
	r.pushed(by)
	r.send("push", by, object{"ref": "refs/heads/" + branch, "after": r.tip(branch)})
}

// Retarget gives a pull request another base branch.
func (r *Repo) Retarget(by string, number int, base string) {
	defer r.sim.lock()()
	i := r.issue(number)
	changes := object{"base": object{"ref": object{"from": i.pull.base}}}
	i.pull.base, i.updated = base, r.sim.now()
	r.send("pull_request", by, object{"action": "edited", "number": number, "changes": changes, "pull_request": pullJSON(r, i)})
}

// Stack puts a pull request in a stack that is bound for a trunk.
func (r *Repo) Stack(by string, number int, trunk string) {
	defer r.sim.lock()()
	r.issue(number).pull.trunk = trunk
	r.pullChanged(by, r.issue(number), "stacked")
}

// Amend replaces the last commit of a branch that has no pull request.
func (r *Repo) Amend(by, branch string, files standin.Files) (string, error) {
	return standin.Git{As: by}.Amend(r.Dir, branch, files)
}

func (r *Repo) pushed(by string) {
	for _, i := range r.issues {
		if i.pull == nil || i.closed {
			continue
		}
		if tip := r.tip(i.pull.branch); tip != i.pull.head {
			i.pull.head = tip
			r.pullChanged(by, i, "synchronize")
		}
	}
}

// OpenPull returns the new pull request's number.
func (r *Repo) OpenPull(by string, proposal forge.Proposal) int {
	defer r.sim.lock()()
	return r.openPull(by, proposal, false).number
}

// OpenFromFork is OpenPull for a branch that is said to be a fork's.
func (r *Repo) OpenFromFork(by string, proposal forge.Proposal) int {
	defer r.sim.lock()()
	return r.openPull(by, proposal, true).number
}

func (r *Repo) openPull(by string, proposal forge.Proposal, fork bool) *issue {
	i := r.add(by, proposal.Title, proposal.Body)
	i.pull = &pull{branch: proposal.Branch, base: proposal.Base, head: r.tip(proposal.Branch), fork: fork, draft: proposal.Draft}
	r.pullChanged(by, i, "opened")
	return i
}

// Merge merges a pull request and, on the default branch, closes the issues that it says it closes.
func (r *Repo) Merge(by string, number int) error {
	defer r.sim.lock()()
	i, git := r.issue(number), standin.Git{Dir: r.Dir, As: by}
	base := r.tip(i.pull.base)
	tree, err := git.Run("merge-tree", "--write-tree", base, i.pull.head)
	if err != nil {
		return fmt.Errorf("the pull request has conflicts: %w", err)
	}
	if i.pull.mergeCommit, err = git.Run("commit-tree", tree, "-p", base, "-p", i.pull.head, "-m", "Merge "+i.pull.branch); err != nil {
		return err
	}
	if _, err := git.Run("update-ref", "refs/heads/"+i.pull.base, i.pull.mergeCommit, base); err != nil {
		return err
	}
	r.close(by, i)
	r.branchMoved(by, i.pull.base)
	for _, match := range closing.FindAllStringSubmatch(i.body, -1) {
		if closes, _ := strconv.Atoi(match[1]); i.pull.base == r.defaultBranch && closes > 0 && closes <= len(r.issues) {
			r.close(by, r.issue(closes))
		}
	}
	return nil
}

// Pulls lists the pull requests, oldest first.
func (r *Repo) Pulls() (pulls []standin.Pull) {
	defer r.sim.lock()()
	for _, i := range r.issues {
		if p := i.pull; p != nil {
			pulls = append(pulls, standin.Pull{
				Number: i.number, Title: i.title, Body: i.body, Branch: p.branch, Base: p.base, Head: p.head, Open: !i.closed, Merged: p.mergeCommit != "",
				Draft: p.draft, Reviewers: slices.Clone(p.reviewers),
			})
		}
	}
	return pulls
}

// Checks lists the bot's checks on a commit, oldest first.
func (r *Repo) Checks(head string) (checks []forge.CheckRun) {
	defer r.sim.lock()()
	for _, run := range r.checks {
		if run.Head == head && run.app == slug {
			checks = append(checks, run.CheckRun)
		}
	}
	return checks
}

// FailCI fails a job of GitHub Actions on a commit.
func (r *Repo) FailCI(head, job, log string) {
	defer r.sim.lock()()
	run := &checkRun{CheckRun: forge.CheckRun{Name: job, Head: head, Conclusion: forge.Failure}, id: r.sim.nextID(), app: "github-actions", log: log}
	r.checks = append(r.checks, run)
	r.send("check_run", "github-actions[bot]", object{"action": "completed", "check_run": checkJSON(r, run)})
}

// FailStatus sets a failed commit status, of which the App is not told.
func (r *Repo) FailStatus(head, context, description string) {
	defer r.sim.lock()()
	r.statuses = append(r.statuses, status{head, context, description})
}

// Press presses a button on the bot's latest check of that name: an action's identifier, or "" for Re-run.
func (r *Repo) Press(by, check, action string) {
	defer r.sim.lock()()
	for _, run := range slices.Backward(r.checks) {
		if run.Name != check {
			continue
		}
		payload := object{"action": "rerequested", "check_run": checkJSON(r, run)}
		if action != "" {
			payload["action"], payload["requested_action"] = "requested_action", object{"identifier": action}
		}
		r.send("check_run", by, payload)
		return
	}
}

// RequireSigning adds a ruleset that refuses the bot's pushes, which are unsigned.
func (r *Repo) RequireSigning() {
	defer r.sim.lock()()
	r.mustSign, r.refusal = true, "GH013: Commits must have verified signatures."
}

// Verified reports whether GitHub made and signed a commit.
func (r *Repo) Verified(commit string) bool {
	defer r.sim.lock()()
	return slices.Contains(r.signed, commit)
}

// RefusePushes refuses the bot's pushes with a message, until that is empty.
func (r *Repo) RefusePushes(message string) {
	defer r.sim.lock()()
	r.refusal = message
}

// Clone checks out a branch in an empty folder.
func (r *Repo) Clone(branch, dir string) error {
	_, err := r.git().Run("clone", "-q", "--branch", branch, r.Dir, dir)
	return err
}

// Fork opens a pull request from somebody's fork, and returns a way to push to it.
func (r *Repo) Fork(by string, files standin.Files) (number int, push func(standin.Files) string) {
	branch := "fork-of-" + by
	push = func(files standin.Files) string {
		commit, err := r.Push(by, branch, files)
		if err != nil {
			r.sim.violated(err)
		}
		return commit
	}
	push(files)
	return r.OpenFromFork(by, forge.Proposal{Branch: branch, Base: r.defaultBranch, Title: "From a fork"}), push
}
