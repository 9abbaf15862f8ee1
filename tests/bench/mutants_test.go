//go:build bench

package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/tools/txtar"

	"proofmill/internal/judge/gates/necessity"
	"proofmill/internal/testkit/standin"
)

// mutationPeer is the usual tool for mutation testing of one of testdata's projects.
type mutationPeer struct {
	project, runner, name string
	// install is not timed. It may put programs into ../tools/bin, unless they are on PATH.
	install, run string
	// results prints what became of each mutant, in which tried matches those that were run.
	results, tried string
}

const (
	strykerReport = "reports/mutation/mutation.json"
	strykerTried  = `"status": ?"(Killed|Survived|Timeout)"`
)

var mutationPeers = []mutationPeer{
	{
		"jest", "Jest 30", "StrykerJS", "npm install --no-save --no-audit jest@30 @stryker-mutator/core@9 @stryker-mutator/jest-runner@9",
		"npx stryker run --testRunner jest --mutate cart.js --reporters json", "cat " + strykerReport, strykerTried,
	},
	{
		"vitest", "Vitest 4", "StrykerJS", "npm install --no-save --no-audit vitest@4 @stryker-mutator/core@9 @stryker-mutator/vitest-runner@9",
		"npx stryker run --testRunner vitest --mutate cart.js --reporters json", "cat " + strykerReport, strykerTried,
	},
	{"python", "pytest", "mutmut", fromPyPI("mutmut"), "rm -rf mutants; mutmut run", "mutmut results --all true", "killed|survived|timeout"},
	{
		"go", "Go", "Gremlins", "command -v gremlins || GOBIN=$PWD/../tools/bin go install github.com/go-gremlins/gremlins/cmd/gremlins@v0.6.0",
		// New text each time, or Go's cache would hold every mutant from the round before.
		"date '+// %s%N' >>cart.go; gremlins unleash --timeout-coefficient 100 -o ../results.json", "cat ../results.json", `"(KILLED|LIVED|TIMED OUT)"`,
	},
	{
		"rust", "Rust", "cargo-mutants", "command -v cargo-mutants || cargo install --locked --root ../tools cargo-mutants",
		"cargo mutants --output ..", "cat ../mutants.out/caught.txt ../mutants.out/missed.txt", "\n",
	},
	{"java", "Java", "PIT", pit, pit, "cat target/pit-reports/mutations.csv", "KILLED|SURVIVED|TIMED_OUT"},
}

const pit = "mvn -q test-compile org.pitest:pitest-maven:1.19.1:mutationCoverage -DoutputFormats=CSV '-DtargetClasses=shop.Cart' '-DtargetTests=shop.*'"

func fromPyPI(name string) string {
	return fmt.Sprintf("command -v %[1]s || { python3 -m venv ../tools && ../tools/bin/pip install -q pytest %[1]s; }", name)
}

const withTools = `PATH=$PATH:$PWD/../tools/bin; `

func (p mutationPeer) desk(b *testing.B) *desk {
	archive, err := txtar.ParseFile("testdata/" + p.project + ".txtar")
	must(b, err)
	base, change := standin.Files{".proofmill/config.yml": "behaviour_diff: {skip: ['**']}\n", ".gitignore": "node_modules\ntarget\nCargo.lock\n"}, standin.Files{}
	for _, file := range archive.Files {
		if strings.Contains(strings.ToLower(file.Name), "cart") {
			change[file.Name] = string(file.Data)
		} else {
			base[file.Name] = string(file.Data) + "\n"
		}
	}
	d := newDesk(b, base)
	d.git("rm", "-rq", "tests/greets.sh", "run-tests")
	d.commit()
	d.git("checkout", "-qb", "work")
	must(b, change.Write(d.repo()))
	d.commit()
	return d
}

func besideMutationPeers(b *testing.B, t *table) {
	for _, peer := range mutationPeers {
		b.Run(peer.project, func(b *testing.B) { peer.measure(b, t) })
	}
}

func (p mutationPeer) measure(b *testing.B, t *table) {
	d := p.desk(b)
	d.shell(p.install)
	var lines *necessity.Account
	var pairs []pair
	for range map[bool]int{true: 1, false: 3}[p.project == "java"] {
		_, r := d.product("", "check")
		step := stepAt(r, "try-faults")
		lines = necessity.Lines.Of(r.Published().Verdict)
		pairs = append(pairs, pair{step.Ended.Sub(step.Started).Seconds(), d.shell(withTools + p.run).wall, "s"})
	}
	_, results := d.measure(d.sh(withTools + p.results))
	whole := middle(pairs)
	ours, theirs := len(lines.With(necessity.Caught))+len(lines.With(necessity.Missed)), len(regexp.MustCompile(p.tried).FindAll(results, -1))
	if ours == 0 || theirs == 0 {
		b.Fatalf("%s, and %s tried %d:\n%s", lines, p.name, theirs, results)
	}
	work := fmt.Sprintf("`necessity` in %s, for each mutant tried (%d), beside %s (%d)", p.runner, ours, p.name, theirs)
	if each := (pair{whole.ours / float64(ours), whole.theirs / float64(theirs), "s"}); p.project == "java" {
		t.report(work, each.String())
	} else {
		t.atMost(work, each, 0.5)
	}
	if p.project == "jest" {
		t.report("Of the lines on which StrykerJS finds a missed mutant, those that `necessity` flags", agreement(b, lines, filepath.Join(d.repo(), strykerReport)))
	}
}

func agreement(b *testing.B, lines *necessity.Account, strykerReport string) string {
	report, err := os.ReadFile(strykerReport)
	must(b, err)
	flagged := slices.Clone(lines.NotRun)
	for _, mutant := range slices.Concat(lines.With(necessity.Missed), lines.With(necessity.NotRun)) {
		flagged = append(flagged, mutant.Line)
	}
	theirs, both := map[int]bool{}, map[int]bool{}
	for _, mutant := range gjson.GetBytes(report, `files.cart\.js.mutants`).Array() {
		if line := int(mutant.Get("location.start.line").Int()); slices.Contains([]string{"Survived", "NoCoverage"}, mutant.Get("status").Str) {
			if theirs[line] = true; slices.Contains(flagged, necessity.Line{Path: "cart.js", Number: line}) {
				both[line] = true
			}
		}
	}
	return fmt.Sprint(len(both), " of ", len(theirs))
}
