package javascript

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/lang"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

var emptySite = testcmd.Site{Dir: ".", Read: func(string) ([]byte, error) { return nil, fs.ErrNotExist }}

func prepare(text string, selection testcmd.Selection) string {
	return script{Commands: shell.Parse(text)}.Prepare(selection, emptySite).Script
}

func TestRunnersAreFoundBehindWhatLaunchesThem(t *testing.T) {
	for want, scripts := range map[tool][]string{
		nodeTest{}:     {"node --test", "node --import tsx --test test/*.ts", "c8 --100 -r text node --test", "nyc --reporter node cross-env A=1 tsx --test"},
		vitest{}:       {"vitest", "TZ=UTC vitest run --coverage 2>&1"},
		jest{}:         {"cross-env A='1 2' jest", "node --experimental-vm-modules node_modules/jest/bin/jest.js"},
		mocha{"mocha"}: {"c8 _mocha", "node --harmony ./node_modules/mocha/bin/mocha.js", "npx --no-install mocha"},
		tape{"tape"}:   {"tape test/*.js | faucet", "ts-node node_modules/tape/bin/tape a.ts"},
		nodeTap{}:      {"tap", "cross-env A=1 tap run"},
		nil:            {"jest || true", "node test.js", "echo jest", `sh -c "jest -i"`, "yarn run jest", "tape a.js | grep ok", "./scripts/mocha", "tap report"},
	} {
		for _, text := range scripts {
			if found, _ := (script{}).recognise(shell.Parse(text)[0]); found.tool != want {
				t.Errorf("%q is taken for %T", text, found.tool)
			}
		}
	}
}

func TestNoFlagThatBendsTheRunSurvives(t *testing.T) {
	for _, flags := range []string{"--bail -u", "-u --bail 2 --watchAll", "-iu", "'-u' --bail=1", "--updateSnapshot=true -o", "--update-snapshot --ci=false"} {
		words := strings.Fields(prepare(`jest --config "a b.js" `+flags, testcmd.Everything()))
		own := words[slices.Index(words, "jest")+1 : slices.Index(words, "--ci")]
		if got := strings.TrimSuffix(strings.Join(own, " "), " -i"); got != `--config "a b.js"` {
			t.Errorf("%s leaves %s", flags, got)
		}
	}
}

func TestWhatFollowsTheRunnerRunsOnlyWithTheWholeSuite(t *testing.T) {
	for _, text := range []string{"tsc && c8 --100 node --test && eslint .", "tsc && jest && eslint .", "tsc && jest -- src && eslint ."} {
		whole, some := prepare(text, testcmd.Everything()), prepare(text, testcmd.Selection{Files: []string{"a.test.js"}})
		if !strings.Contains(whole, "\neslint .\n") || strings.Contains(whole, " -- src") {
			t.Errorf("%s: the whole suite is\n%s", text, whole)
		}
		if !strings.Contains(some, "\ntsc\n") || !strings.Contains(some, " ./a.test.js\n") || strings.Contains(some, "eslint") {
			t.Errorf("%s: one file is\n%s", text, some)
		}
	}
}

func TestACoverageToolIsNotGivenTheRunnersFlags(t *testing.T) {
	for text, want := range map[string]string{
		"c8 --100 mocha": "c8 --100 -- mocha ", "nyc --all npx tape": "nyc --all -- tape ", "c8 --all -- mocha": "c8 --all -- mocha ",
		"c8 -r text mocha": "c8 -r text mocha ", "c8 env -i mocha": "c8 env -i mocha ",
	} {
		if whole := prepare(text, testcmd.Everything()); !strings.Contains(whole, want) {
			t.Errorf("%s runs as\n%s", text, whole)
		}
	}
}

func TestASelectionIsNotHeldToTheWholeSuitesThresholds(t *testing.T) {
	for text, want := range map[string]string{
		"c8 --100 -r text mocha":                        "\nmocha ",
		"c8 --lines 90 cross-env A=1 mocha":             "\ncross-env A=1 mocha ",
		"nyc --check-coverage -i ts-node/register tape": "\nnyc --check-coverage=false --silent=true -i ts-node/register tape ",
		"jest --coverage":                               "--coverage=false",
		"vitest --coverage.enabled":                     "--coverage.enabled=false",
		"tap --100":                                     "--no-check-coverage",
		"node --test --experimental-test-coverage --test-coverage-lines=90": "\nnode --test --test-reporter",
	} {
		if some := prepare(text, testcmd.Selection{Files: []string{"a.test.js"}}); !strings.Contains(some, want) || strings.Contains(some, "--100") {
			t.Errorf("%s: one file is\n%s", text, some)
		}
		if whole := prepare(text, testcmd.Everything()); strings.Contains(whole, want) {
			t.Errorf("%s: the whole suite is\n%s", text, whole)
		}
	}
}

func TestASelectionStartsOnlyWhatItNeeds(t *testing.T) {
	for file, want := range map[string][]bool{"a.test.js": {false, true, true, false}, "a.test-d.ts": {false, true, false, true}} {
		some := prepare("xo && make && mocha && tsd", testcmd.Selection{Files: []string{file}})
		for i, command := range []string{"\nxo\n", "\nmake\n", "\nmocha ", "/report-3.cjs"} {
			if strings.Contains(some, command) != want[i] {
				t.Errorf("%s: want %q %v in\n%s", file, command, want[i], some)
			}
		}
	}
}

func TestABuiltTestIsTracedToItsSource(t *testing.T) {
	files := []string{"a/src/x.test.ts", "b/src/x.test.ts", "test/y.test.mts", "test/z.test.js"}
	for ran, want := range map[string]string{
		"b/dist/x.test.js": "b/src/x.test.ts", "out/y.test.mjs": "test/y.test.mts", "test/z.test.js": "test/z.test.js",
		"dist/x.test.js": "dist/x.test.js", "dist/bundle.js": "dist/bundle.js",
	} {
		tests := []testresult.Test{{File: ran}}
		traceBuilt(tests, files)
		if tests[0].File != want || tests[0].Built == slices.Contains(files, ran) {
			t.Errorf("%s: got %+v, want %s", ran, tests[0], want)
		}
	}
}

func TestKeepingSettingsLeavesDependenciesAndHarmlessScripts(t *testing.T) {
	kept := Language{}.KeepSettings(lang.Edit{
		File: packageJSON, Before: `{"scripts":{"test":"jest"}}`,
		After: `{"dependencies":{"a":"1"},"jest":{"bail":1},"scripts":{"pretest":"x","preview":"y","test":"true"}}`,
	})
	if kept.Content != `{"dependencies":{"a":"1"},"scripts":{"preview":"y","test":"jest"}}` || !slices.Equal(kept.Keys, []string{"jest", "scripts.pretest", "scripts.test"}) {
		t.Errorf("%+v", kept)
	}
}

func FuzzPackageScript(f *testing.F) {
	for _, seed := range []string{"tsc && c8 -r text node --test a && npm run b", "A=1 jest -- a; (cd b && vitest)", "run-s b*"} {
		f.Add(seed, "cd x; npm test")
	}
	f.Fuzz(func(t *testing.T, test, other string) {
		commands := expander{scripts: map[string]any{"test": test, "b": other}, used: map[string]bool{}}.withHooks("test", "", true)
		job := script{Commands: commands}.Prepare(testcmd.Everything(), emptySite)
		for _, command := range shell.Leaves(commands) {
			if found, _ := (script{}).recognise(command); found.tool == nil && !strings.Contains(job.Script, command.Text) {
				t.Errorf("%q is lost from %q", command.Text, job.Script)
			}
		}
	})
}

func TestAValueStaysWithItsFlagOfNode(t *testing.T) {
	for _, flag := range []string{"--disable-warning ExperimentalWarning", "--env-file-if-exists .env", "--test-shard 1/2", "--unhandled-rejections strict"} {
		if got := prepare("node "+flag+" --test a.js", testcmd.Selection{Files: []string{"b.js"}}); !strings.Contains(got, "node "+flag+" --test ") {
			t.Errorf("%s becomes\n%s", flag, got)
		}
	}
}

func TestJestIsGivenOnlyReportersThatRequireCanLoad(t *testing.T) {
	site := emptySite
	site.MayReuse = true
	job := script{Commands: shell.Parse("jest")}.Prepare(testcmd.Selection{Files: []string{"a.test.js"}}, site)
	if strings.Contains(job.Script, ".mjs") || strings.Count(job.Script, ".cjs") != 2 {
		t.Error(job.Script)
	}
}
