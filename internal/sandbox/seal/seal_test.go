package seal_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"proofmill/internal/sandbox/seal"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sh(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// sealed has the files a, d/b and d/c, the link l, and the extras d/x/1 and y. Beside it is the file outside/b.
func sealed(t *testing.T) (*seal.Seal, string) {
	top := t.TempDir()
	dir := filepath.Join(top, "in")
	sh(t, top, "umask 022; mkdir -p outside in/d in/skipped; echo 0 >outside/b; cd in; echo 1 >a; echo 2 >d/b; echo 3 >d/c; ln -s a l")
	s, err := seal.New(dir, func(path string) bool { return path != "skipped" })
	if errors.Is(err, seal.ErrUnreliable) {
		t.Skip("nothing is sealed on this file system")
	}
	must(t, err)
	sh(t, dir, "umask 022; mkdir d/x; echo 4 >d/x/1; echo 5 >y; echo 6 >z")
	must(t, s.Extend(dir, func(path string) bool { return path == "d/x/1" || path == "y" }))
	return s, dir
}

func listing(t *testing.T, dir string) string {
	var paths []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); entry.IsDir() && info.Mode().Perm() != 0o755 {
			path = fmt.Sprint(path, info.Mode())
		}
		paths = append(paths, path)
		return err
	}))
	return strings.Join(paths[1:], " ")
}

func TestOnlyWhatIsUntouchedStays(t *testing.T) {
	const whole, noExtras = "a d d/b d/c d/x d/x/1 l y", "a d d/b d/c l"
	for script, want := range map[string]string{
		"cat a d/b d/x/1": whole,
		"mkdir -p d/new/deep; touch d/x/2; mkfifo p": whole,
		"chmod 777 d d/x":                        whole,
		"cp -p a old; echo 9 >a; touch -r old a": "d d/b d/c d/x d/x/1 l y",
		"chmod +x a":                             "d d/b d/c d/x d/x/1 l y",
		"ln a second":                            "d d/b d/c d/x d/x/1 l y",
		"rm a; mkdir a":                          "d d/b d/c d/x d/x/1 l y",
		"ln -sfn d l":                            "a d d/b d/c d/x d/x/1 y",
		"mv d/b d/t; mv d/c d/b; mv d/t d/c":     "a d d/x d/x/1 l y",
		"echo 9 >y":                              noExtras,
		"rm d/x/1":                               noExtras,
		"mv d moved; ln -s ../outside d":         "a l",
		"mv d moved; mkdir d; cp -pR moved/. d; rm -r d/x": "a d l",
	} {
		t.Run(script, func(t *testing.T) {
			s, dir := sealed(t)
			sh(t, dir, script)
			extras, err := s.Restore(dir)
			must(t, err)
			if got := listing(t, dir); got != want || extras != strings.HasSuffix(want, "y") {
				t.Errorf("left %q with extras %v, want %q", got, extras, want)
			}
			if got := listing(t, dir+"/../outside"); got != "b" {
				t.Errorf("outside is %q", got)
			}
		})
	}
}

func TestAWriteThroughAMappingIsSeen(t *testing.T) {
	s, dir := sealed(t)
	file, err := os.OpenFile(dir+"/a", os.O_RDWR, 0)
	must(t, err)
	mapped, err := unix.Mmap(int(file.Fd()), 0, 2, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	must(t, err)
	mapped[0]++
	must(t, errors.Join(unix.Munmap(mapped), file.Close()))
	_, err = s.Restore(dir)
	must(t, err)
	if got := listing(t, dir); strings.HasPrefix(got, "a ") {
		t.Errorf("left %q", got)
	}
}

func TestAFolderKeepsNoNoteInItsAttributesOrTimes(t *testing.T) {
	s, dir := sealed(t)
	must(t, unix.Setxattr(dir+"/d", "user.note", []byte("secret"), 0))
	sh(t, dir, "touch -t 200101010101 d")
	_, err := s.Restore(dir)
	must(t, err)
	info, err := os.Stat(dir + "/d")
	must(t, err)
	if _, err := unix.Getxattr(dir+"/d", "user.note", nil); err == nil || info.ModTime().Year() == 2001 {
		t.Errorf("reading the attribute: %v; modified %v", err, info.ModTime())
	}
}
