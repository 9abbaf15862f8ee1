package git_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proofmill/forge"
	"proofmill/internal/git"
	"proofmill/internal/git/lfs"
	"proofmill/internal/testkit/standin"
)

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func largeFile(content string) lfs.File {
	return lfs.File{OID: fmt.Sprintf("%x", sha256.Sum256([]byte(content))), Size: int64(len(content))}
}

// userClone has a submodule and a large file, both filled as their user would.
func userClone(t *testing.T) (repo *git.Repo, head string) {
	run := func(dir string, args ...string) string {
		out, err := standin.Git{Dir: dir, As: "user"}.Run(args...)
		succeed(t, err)
		return out
	}
	library, dir, large := t.TempDir(), t.TempDir(), largeFile("content")
	succeed(t, standin.Files{"code": "library"}.Write(library))
	succeed(t, standin.Files{
		".gitattributes": "*.bin filter=lfs\n",
		"a.bin":          fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 7\n", large.OID),
		".git/lfs/objects/" + large.OID[:2] + "/" + large.OID[2:4] + "/" + large.OID: "content",
	}.Write(dir))
	for _, folder := range []string{library, dir} {
		run(folder, "init", "-q")
		if folder == dir {
			run(dir, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "libs/one")
		}
		run(folder, "add", ".")
		run(folder, "commit", "-qm", "Start")
	}
	repo, err := git.NewRepo(t.TempDir(), dir+"/.git/objects")
	succeed(t, err)
	return repo, run(dir, "rev-parse", "HEAD")
}

func TestWhatWasFilledInIsNoChangeAndComesBackAfterAnEdit(t *testing.T) {
	repo, head := userClone(t)
	dir, outside := t.TempDir(), t.TempDir()
	worktree, err := repo.Checkout(t.Context(), head, dir)
	succeed(t, err)
	changed := func() (paths []string) {
		tree, err := worktree.Snapshot(t.Context())
		succeed(t, err)
		changes, err := repo.Changes(t.Context(), head, tree)
		succeed(t, err)
		for _, change := range changes {
			paths = append(paths, change.Path)
		}
		return paths
	}
	isWhole := func(when string) {
		large, _ := os.ReadFile(dir + "/a.bin")
		code, _ := os.ReadFile(dir + "/libs/one/code")
		if got := changed(); string(large) != "content" || string(code) != "library" || got != nil {
			t.Errorf("%s: the files hold %q and %q, and %q count as changed", when, large, code, got)
		}
	}
	isWhole("at first")
	succeed(t, standin.Files{"a.bin": "edited", "libs/one/code": "edited"}.Write(dir))
	if got := fmt.Sprint(changed()); got != "[a.bin]" {
		t.Errorf("after edits, %s count as changed", got)
	}
	succeed(t, worktree.Switch(t.Context(), head))
	isWhole("after a switch")

	succeed(t, os.RemoveAll(dir+"/libs"))
	succeed(t, os.Symlink(outside, dir+"/libs"))
	succeed(t, os.Mkdir(outside+"/one", 0o755))
	_ = worktree.Switch(t.Context(), head) // it may refuse, or replace the link
	if written, _ := filepath.Glob(outside + "/one/*"); len(written) > 0 {
		t.Errorf("written through a link: %q", written)
	}
}

func TestOnlyTheContentThatAPointerNamesIsKept(t *testing.T) {
	good, forged := largeFile("content"), largeFile("another")
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" && r.Header.Get("X-Signed") == "yes" {
			_, _ = io.WriteString(w, "content")
		}
	}))
	defer storage.Close()
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		action := fmt.Sprintf(`"actions":{"download":{"href":%q,"header":{"X-Signed":"yes"}}}`, storage.URL)
		_, _ = fmt.Fprintf(w, `{"objects":[{"oid":%q,%s},{"oid":%q,%[2]s}]}`, good.OID, action, forged.OID)
	}))
	defer host.Close()
	mirror, files := git.Mirror{Dir: t.TempDir()}, []lfs.File{good, forged}
	succeed(t, lfs.Fetch(t.Context(), mirror.Dir, forge.Remote{URL: host.URL + "/a/b.git", Authorization: "Basic token"}, files))
	repo, err := git.NewRepo(t.TempDir(), mirror.Objects())
	succeed(t, err)
	if missing := repo.Unfetched(files); len(missing) != 1 || missing[0] != forged {
		t.Errorf("missing = %v", missing)
	}
}

func TestAMirrorForgetsWhatAnotherGrantFetched(t *testing.T) {
	mirror := git.Mirror{Dir: t.TempDir()}.Module("a/b")
	succeed(t, mirror.Dedicate("granted"))
	succeed(t, standin.Files{"objects/secret": ""}.Write(mirror.Dir))
	for _, source := range []string{"granted", "public"} {
		succeed(t, mirror.Dedicate(source))
		if _, err := os.Stat(mirror.Objects()); (err == nil) != (source == "granted") {
			t.Errorf("for %s: %v", source, err)
		}
	}
}

const parentAddress = "https://git.example/forge/acme/web.git"

var siblingAddresses = map[string]string{
	"../lib.git": "acme/lib", "../../other/lib/": "other/lib", "git@Git.Example:acme/lib.git": "acme/lib",
	"ssh://git@git.example:2222/acme/lib": "acme/lib", "https://me:pw@git.example/forge/acme/.github": "acme/.github",
	"https://elsewhere.example/acme/lib": "", "/srv/acme/lib": "", "ext::sh -c id": "", "./inner": "", "https://git.example/acme/..": "", "": "",
}

func TestASubmodulesAddressNamesARepositoryOfTheSameForge(t *testing.T) {
	for address, want := range siblingAddresses {
		if name, _, _ := git.Sibling(parentAddress, address); name != want {
			t.Errorf("%q names %q, want %q", address, name, want)
		}
	}
}

func FuzzASiblingIsNeverElsewhere(f *testing.F) {
	for address := range siblingAddresses {
		f.Add(address)
	}
	f.Fuzz(func(t *testing.T, address string) {
		name, clone, ok := git.Sibling(parentAddress, address)
		if ok && (clone != "https://git.example/forge/"+name+".git" || strings.Count(name, "/") != 1) {
			t.Errorf("%q leads to %q, named %q", address, clone, name)
		}
	})
}
