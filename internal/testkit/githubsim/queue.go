package githubsim

import (
	"cmp"
	"fmt"
	"strings"
)

// Enqueue puts a pull request at the end of a merge queue that squashes, and returns the entry's commit.
func (r *Repo) Enqueue(by string, number int) (string, error) {
	defer r.sim.lock()()
	p, git := r.issue(number).pull, r.git()
	parent := cmp.Or(r.queue, r.tip(p.base))
	tree, err := git.Run("merge-tree", "--write-tree", parent, p.head)
	if err != nil {
		return "", err
	}
	if r.queue, err = git.Run("commit-tree", tree, "-p", parent, "-m", fmt.Sprint("Pull request ", number)); err != nil {
		return "", err
	}
	ref := fmt.Sprintf("refs/heads/gh-readonly-queue/%s/pr-%d-%s", p.base, number, parent)
	if _, err := git.Run("update-ref", ref, r.queue); err != nil {
		return "", err
	}
	group := object{"head_sha": r.queue, "head_ref": ref, "base_sha": parent, "base_ref": "refs/heads/" + p.base}
	r.send("merge_group", by, object{"action": "checks_requested", "merge_group": group})
	return r.queue, nil
}

func matchingRefs(q *request) answer {
	listed, err := q.repo.git().Run("for-each-ref", "--format=%(refname:strip=2)", "refs/heads")
	if err != nil {
		return invalid(err.Error())
	}
	return ok(each(where(strings.Fields(listed), func(branch string) bool { return strings.HasPrefix(branch, q.branch()) }), within(q.repo, refJSON)))
}

func commitJSON(r *Repo, id string) object {
	made := object{"url": r.url(), "message": "", "comment_count": 0, "tree": objectJSON(r, id)}.set(nil, "author committer")
	return objectJSON(r, id).urls(r.url(), "html comments").set(nil, "author committer").with(object{"node_id": id, "commit": made, "parents": []object{}})
}

func compare(q *request) answer {
	r := q.repo
	base, head, _ := strings.Cut(q.text("basehead"), "...")
	listed, err := r.git().Run("rev-list", "--reverse", base+".."+head)
	if err != nil {
		return notFound
	}
	commits := strings.Fields(listed)
	return ok(object{"url": r.url(), "status": "ahead", "behind_by": 0, "commits": page(q, commits, within(r, commitJSON))}.
		urls(r.url(), "html permalink diff patch").set(len(commits), "ahead_by total_commits").set(commitJSON(r, r.tip(base)), "base_commit merge_base_commit"))
}
