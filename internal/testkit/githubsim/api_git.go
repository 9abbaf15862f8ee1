package githubsim

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

func (r *Repo) isAncestor(ancestor, commit string) bool {
	_, err := r.git().Run("merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

func objectJSON(r *Repo, id string) object { return object{"sha": id, "url": r.url() + "/git/" + id} }

func createBlob(q *request, blob struct{ Content, Encoding string }) answer {
	git := q.repo.git()
	git.Stdin = blob.Content
	if blob.Encoding == "base64" {
		content, err := base64.StdEncoding.DecodeString(blob.Content)
		if err != nil {
			return invalid(err.Error())
		}
		git.Stdin = string(content)
	}
	id, err := git.Run("hash-object", "-w", "--stdin")
	if err != nil {
		return invalid(err.Error())
	}
	return created(objectJSON(q.repo, id))
}

type treeBody struct {
	Base string `json:"base_tree"`
	Tree []struct{ Path, Mode, SHA string }
}

func createTree(q *request, tree treeBody) answer {
	git, index := q.repo.git(), filepath.Join(q.repo.Dir, "api-index")
	defer os.Remove(index)
	git.Env = []string{"GIT_INDEX_FILE=" + index}
	for _, entry := range tree.Tree {
		if strings.HasPrefix(entry.Path, ".github/workflows/") {
			return notFound
		}
		if entry.SHA == "" {
			entry.Mode, entry.SHA = "0", strings.Repeat("0", 40)
		}
		git.Stdin += fmt.Sprintf("%s %s\t%s\x00", entry.Mode, entry.SHA, entry.Path)
	}
	steps := [][]string{{"read-tree", tree.Base}, {"update-index", "-z", "--index-info"}, {"write-tree"}}
	if tree.Base == "" {
		steps = steps[1:]
	}
	var id string
	for _, args := range steps {
		var err error
		if id, err = git.Run(args...); err != nil {
			return invalid(err.Error())
		}
	}
	return created(objectJSON(q.repo, id).with(object{"tree": []object{}, "truncated": false}))
}

type commitBody struct {
	Message, Tree     string
	Parents           []string
	Author, Committer object
}

// createCommit counts a commit as signed when the App names neither author nor committer.
func createCommit(q *request, commit commitBody) answer {
	r, args := q.repo, []string{"commit-tree", commit.Tree, "-m", commit.Message}
	for _, parent := range commit.Parents {
		args = append(args, "-p", parent)
	}
	id, err := r.git().Run(args...)
	if err != nil {
		return invalid(err.Error())
	}
	signed := commit.Author == nil && commit.Committer == nil
	if signed {
		r.signed = append(r.signed, id)
	}
	person := object{"name": Bot, "email": "bot@example.com", "date": q.sim.now()}
	return created(objectJSON(r, id).set(person, "author committer").urls(r.url(), "html").with(object{
		"node_id": id, "message": commit.Message, "tree": objectJSON(r, commit.Tree),
		"parents":      each(commit.Parents, func(id string) object { return objectJSON(r, id).urls(r.url(), "html") }),
		"verification": object{"verified": signed, "reason": "valid"}.set(nil, "signature payload verified_at"),
	}))
}

func refJSON(r *Repo, branch string) object {
	return object{"ref": "refs/heads/" + branch, "node_id": branch, "url": r.url(), "object": objectJSON(r, r.tip(branch)).set("commit", "type")}
}

func (q *request) branch() string { return strings.TrimPrefix(q.text("ref"), "heads/") }

func getRef(q *request) answer {
	if q.repo.tip(q.branch()) == "" {
		return notFound
	}
	return ok(refJSON(q.repo, q.branch()))
}

type refBody struct {
	Ref, SHA string
	Force    bool
}

func createRef(q *request, ref refBody) answer {
	if _, err := q.repo.git().Run("update-ref", ref.Ref, ref.SHA, ""); err != nil {
		return invalid("Reference already exists")
	}
	return created(refJSON(q.repo, strings.TrimPrefix(ref.Ref, "refs/heads/")))
}

func updateRef(q *request, ref refBody) answer {
	if !ref.Force && !q.repo.isAncestor(q.repo.tip(q.branch()), ref.SHA) {
		return invalid("Update is not a fast forward")
	}
	if _, err := q.repo.git().Run("update-ref", "refs/heads/"+q.branch(), ref.SHA); err != nil {
		return invalid(err.Error())
	}
	q.repo.pushed(Bot)
	return ok(refJSON(q.repo, q.branch()))
}

func getRelease(q *request) answer {
	if release := q.repo.releases[q.text("tag")]; release != nil {
		return ok(release)
	}
	return notFound
}

type releaseBody struct {
	Tag    string `json:"tag_name"`
	Commit string `json:"target_commitish"`
	Body   string
}

func createRelease(q *request, asked releaseBody) answer {
	r := q.repo
	if _, err := r.git().Run("rev-parse", "--verify", "refs/tags/"+asked.Tag); err != nil {
		// It takes the permission workflows to tag a commit that has no ref, and other workflows than the default branch.
		refs, _ := r.git().Run("for-each-ref", "--points-at", asked.Commit, "refs/heads", "refs/tags")
		if differing, _ := r.git().Run("diff", "--name-only", asked.Commit, "HEAD", "--", ".github/workflows"); refs == "" && differing != "" {
			return answer{http.StatusForbidden, object{"message": "Resource not accessible by integration"}}
		}
		if _, err := r.git().Run("tag", asked.Tag, asked.Commit); err != nil {
			return invalid("Validation Failed")
		}
	}
	url := r.url() + "/releases/" + asked.Tag
	r.releases[asked.Tag] = thing(q.sim.nextID(), url).urls(url, "assets upload tarball zipball").
		set(false, "draft prerelease").set(q.sim.now(), "created_at published_at").set(asked.Tag, "name tag_name").
		with(object{"author": q.sim.user(Bot), "target_commitish": asked.Commit, "body": asked.Body, "assets": []object{}})
	return created(r.releases[asked.Tag])
}
