package workspace_test

import (
	"errors"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/sandbox/seal"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/testenv"
	"proofmill/internal/workspace"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

// printed is what a script prints in a workspace of its own.
func printed(f *judgetest.Fixture, bench *testrun.Workbench, commit, script string) string {
	f.Helper()
	ws, err := bench.Open(f.Context(), commit, true)
	f.Must(err)
	outcome, err := ws.Shell(f.Context(), workspace.Script{Run: "set -e\n" + script})
	f.Must(errors.Join(err, ws.Close()))
	if outcome.ExitCode != 0 {
		f.Fatalf("%s:\n%s", script, outcome.Output)
	}
	return strings.TrimSpace(outcome.Output)
}

func needSeals(t *testing.T) {
	if _, err := seal.New(t.TempDir(), nil); err != nil {
		t.Skip(err)
	}
}

func TestNothingThatAStepWroteReachesTheNext(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{".gitignore": "*.log\n", "docs/a.md": "a\n", "same.txt": "same\n"})
	const look = "find . -name .git -prune -o -type f -print | sort | xargs cksum; ls -ld docs test | cut -c1-10; ls -A . ~; git config user.name; git log --oneline --all"
	fresh := printed(f, f.Workbench(), f.Options.Base, look)
	bench := f.Workbench()
	printed(f, bench, f.Change(judgetest.Fix, judgetest.Files{"held/out.test.js": "1"}), `cp held/out.test.js note.log; cp note.log ~/note; git config user.name note
cp -p same.txt old; echo sane >same.txt; touch -r old same.txt; chmod 700 test; rm -r docs; ln -s /etc docs`)
	if again := printed(f, bench, f.Options.Base, look); again != fresh {
		t.Errorf("a fresh checkout has:\n%s\nand a later one:\n%s", fresh, again)
	}
}

func TestAnUntouchedFileIsWrittenOnceUnlessItsAttributesChange(t *testing.T) {
	needSeals(t)
	f := judgetest.New(t, config.Config{}, judgetest.Files{"same.txt": "same\n"})
	bench := f.Workbench()
	const written = "date -r same.txt +%s.%N"
	if first, next := printed(f, bench, f.Options.Base, written), printed(f, bench, f.Change(judgetest.Fix), written); first != next {
		t.Errorf("it was written at %s and at %s", first, next)
	}
	if size := printed(f, bench, f.Change(judgetest.Files{".gitattributes": "*.txt eol=crlf\n"}), "wc -c <same.txt"); size != "6" {
		t.Errorf("with CRLF it has %s bytes", size)
	}
}

func TestPackagesAreInstalledOnceAndNoStepChangesThemForAnother(t *testing.T) {
	testenv.Need(t, "npm")
	manifest := `{"workspaces": ["lib"], "scripts": {"test": "node --test", "prepare": "cp calc.js built.js"}}`
	f := judgetest.New(t, config.Config{}, judgetest.Files{"package.json": manifest, "lib/package.json": `{"name": "lib", "version": "1.0.0"}`})
	installs := 0
	f.Options.Trace = func(kind, text string) {
		if kind == "setup" && strings.Contains(text, "npm install") {
			installs++
		}
	}
	bench := f.Workbench()
	_, err := bench.Baseline(t.Context())
	f.Must(err)
	const look = "ls node_modules; readlink node_modules/lib; cmp calc.js built.js"
	for _, meddling := range []string{"mkdir node_modules/more", "ln -sfn ../test node_modules/lib", "rm -r node_modules", "true"} {
		if got := printed(f, bench, f.Change(judgetest.Fix), look+"; "+meddling); got != "lib\n../lib" {
			t.Errorf("before %s: %s", meddling, got)
		}
	}
	if installs != 1 {
		t.Errorf("%d installs", installs)
	}
}

func TestAChangeToAManifestIsInstalledOnceForAllTheGates(t *testing.T) {
	testenv.Need(t, "npm")
	const manifest = `{"version": "1.0.0", "workspaces": ["lib"], "scripts": {"test": "node --test", "prepare": "true"}}`
	f := judgetest.New(t, config.Config{}, judgetest.Files{"package.json": manifest, "lib/package.json": `{"name": "lib", "version": "1.0.0"}`})
	installs := 0
	f.Options.Trace = func(kind, text string) {
		if kind == "setup" && strings.Contains(text, "npm install") {
			installs++
		}
	}
	bench := f.Workbench()
	head := f.Change(judgetest.Files{"package.json": strings.Replace(manifest, "1.0.0", "1.0.1", 1)})
	for i, want := range []int{1, 1, 1, 2} {
		if i == 3 {
			bench.ForgetChangeInstalls()
		}
		checkout := bench.NewCheckout()
		ws, err := checkout.Workspace(t.Context(), head)
		f.Must(err)
		outcome, err := ws.Shell(t.Context(), workspace.Script{Run: "ls node_modules; rm -r node_modules"})
		f.Must(errors.Join(err, checkout.Close()))
		if got := strings.TrimSpace(outcome.Output); got != "lib" || installs != want {
			t.Errorf("checkout %d has %q after %d installs, want %d", i, got, installs, want)
		}
	}
}

func TestWhatAChangesInstallPutsInTheCacheReachesOnlyItsOtherGates(t *testing.T) {
	testenv.Need(t, "npm")
	// A dependency on a folder keeps node_modules from being copied. The script stands for a download into a read-only folder, as Go makes.
	const manifest = `{"dependencies": {"lib": "file:lib"}, "scripts": {"test": "node --test", "postinstall": "true"}}`
	const download = `d=$npm_config_cache/got; [ -e $d/file ] || { mkdir $d && touch -t 200001010000 $d/file && chmod 555 $d && touch downloaded; }`
	f := judgetest.New(t, config.Config{}, judgetest.Files{"package.json": manifest, "lib/package.json": `{"name": "lib", "version": "1.0.0"}`})
	bench, head := f.Workbench(), f.Change(judgetest.Files{"package.json": strings.Replace(manifest, "true", download, 1)})
	for i, step := range [][2]string{{head, "downloaded file"}, {head, "file"}, {f.Options.Base, ""}} {
		checkout := bench.NewCheckout()
		ws, err := checkout.Workspace(t.Context(), step[0])
		f.Must(err)
		outcome, err := ws.Shell(t.Context(), workspace.Script{Run: "echo $(ls downloaded 2>/dev/null) $(ls $npm_config_cache/got 2>/dev/null)"})
		f.Must(errors.Join(err, checkout.Close()))
		if got := strings.TrimSpace(outcome.Output); got != step[1] {
			t.Errorf("checkout %d has %q, want %q", i, got, step[1])
		}
	}
}
