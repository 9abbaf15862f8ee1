package git_test

import (
	"errors"
	"strings"
	"testing"

	"proofmill/forge"
	"proofmill/internal/git"
	"proofmill/internal/testkit/standin"
)

func TestAMirrorFollowsAPartialClone(t *testing.T) {
	for _, options := range []string{"--filter=blob:none", "--filter=tree:0 --depth=2"} {
		origin, clone := t.TempDir(), t.TempDir()+"/a:b"
		in := func(dir, command string) string {
			out, err := standin.Git{Dir: dir, As: "user"}.Run(strings.Fields(command)...)
			succeed(t, err)
			return out
		}
		commit := func(dir, content string) string {
			succeed(t, standin.Files{"file": content}.Write(dir))
			in(dir, "add .")
			in(dir, "commit -qm "+content)
			return in(dir, "rev-parse HEAD")
		}
		in(origin, "init -qb main --object-format=sha256")
		in(origin, "config uploadpack.allowFilter true")
		commit(origin, "oldest")
		old := commit(origin, "old")
		commit(origin, "new")
		in(origin, "clone -q "+options+" file://"+origin+" "+clone)
		mirror, from := git.Mirror{Dir: t.TempDir()}, forge.Remote{URL: clone, Partial: clone + "/.git/objects"}
		holds := func(ref, want string) {
			t.Helper()
			id, err := mirror.FetchRef(t.Context(), from, ref)
			succeed(t, err)
			succeed(t, mirror.Repack(t.Context()))
			if got := in(mirror.Dir, "show "+id+":file"); got != want {
				t.Errorf("%s: %s holds %q, not %q", options, ref, got, want)
			}
		}

		in(clone, "tag v1")
		holds("refs/heads/main", "new")
		in(clone, "tag -d v1")
		in(clone, "tag v1/final")
		commit(clone, "newest")
		holds("HEAD", "newest")
		if tags := in(mirror.Dir, "tag"); tags != "v1/final" {
			t.Errorf("%s: the tags are %q", options, tags)
		}
		in(clone, "checkout -q "+old)
		holds(old, "old")
		if _, err := mirror.FetchRef(t.Context(), from, "refs/heads/gone"); !errors.Is(err, git.ErrNoBranch) {
			t.Errorf("%s: %v", options, err)
		}
	}
}
