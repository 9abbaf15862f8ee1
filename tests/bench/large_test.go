//go:build bench

package bench_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"proofmill/internal/record/run"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

func manyFiles() standin.Files {
	files := standin.Files{}
	for i := range 20000 {
		files[fmt.Sprintf("d%d/f%d.txt", i%200, i)] = strings.Repeat(fmt.Sprintln("line", i), 50)
	}
	return files
}

func largeRepository(b *testing.B, t *table) {
	d := newDesk(b, manyFiles())
	d.git("repack", "-adq")
	var pairs []pair
	for i := range 5 {
		syscall.Sync()
		theirs := d.shell(fmt.Sprintf("git worktree add -q --detach ../worktree%d", i)).cpu
		syscall.Sync()
		pairs = append(pairs, pair{d.cold().cpu, theirs, "s"})
	}
	t.atMost("A whole run in a repository of 20,000 files: CPU, beside one `git worktree add`", middle(pairs), 6)
}

// setUps takes a run's set-up to be what it waits longer than the same run of a project with no packages.
func setUps(b *testing.B, t *table) {
	quick := slowNode
	quick.base = standin.Files{
		"package.json": slowNode.base["package.json"], "src/pages.js": slowNode.base["src/pages.js"],
		"test/old.test.js": nodeHeader + "test('even', () => assert.equal(pages(10, 5), 2))\n",
	}
	d, _ := quick.desk(b)
	without := median(3, func() float64 { return d.cold().wall })
	d.shell("npm install --save-dev --no-audit jest@29 express@4 && rm -r node_modules")
	d.commit()
	var pairs []pair
	for i := range 3 {
		install := d.shell(fmt.Sprintf("npm ci --no-audit --cache ../npm%d", i)).wall
		d.shell("rm -r node_modules")
		pairs = append(pairs, pair{d.cold().wall - without, install, "s"})
	}
	var packages int
	_, out := d.measure(d.sh(`grep -c '"node_modules/' package-lock.json`))
	_, err := fmt.Sscan(string(out), &packages)
	must(b, err)
	t.atMost(fmt.Sprintf("All set-up in a run, with %d npm packages, beside one install", packages), middle(pairs), 1.2)
}

func inWorkspace(b *testing.B, t *table) {
	files := standin.Files{
		".proofmill/config.yml": "", ".gitignore": "node_modules\n",
		".proofmill/pipelines/default.yml": "description: One attempt.\nextends: default\nnodes: {gates: {on_failure: []}}\n",
		"package.json":                     `{"workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces"}}`,
	}
	for i := range 20 {
		dir := fmt.Sprintf("packages/p%d/", i)
		files[dir+"package.json"] = fmt.Sprintf(`{"name": "p%d", "scripts": {"test": "node --test"}}`, i)
		files[dir+"src/pages.js"] = slowNode.base["src/pages.js"]
		files[dir+"test/old.test.js"] = nodeHeader + "test('even', () => assert.equal(pages(10, 5), 2))\n" +
			"for (let i = 0; i < 10; i++) test('slow ' + i, () => new Promise((done) => setTimeout(done, 100)))\n"
	}
	d := newDesk(b, files)
	d.git("rm", "-rq", "tests/greets.sh", "run-tests")
	d.commit()
	d.agent.Play("planner", "", strings.Replace(harness.Plan, "src/greeting", "**", 1))
	d.agent.Play("tester", "cd packages/p7\n"+writing(slowNode.test), strings.Replace(harness.Tests, "world", "short", 1))
	// It passes its own new test, and breaks an old one.
	d.agent.Play("builder", "sed -i 's/size)$/size) + 1/' packages/p7/src/pages.js", harness.Built)
	_, r := d.product(run.Refused, "run", "../brief.md", "--approve")
	gates := stepAt(r, "gates")
	if strings.Join(gates.RefusedBy, " ") != "tests" {
		b.Fatalf("refused by %q", gates.RefusedBy)
	}
	waited := gates.Ended.Sub(stepAt(r, "build").Ended).Seconds()
	whole := d.shell("npm test").wall
	t.atMost("A refused attempt in one of 20 packages, until the builder hears why, beside the whole suite", pair{waited, whole, "s"}, 0.2)
	d.commitFix(slowNode, "packages/p7")
	t.atMost("A check of a fix to one of those packages, with the base's results cached, beside the whole suite", pair{d.check().wall, whole, "s"}, 0.25)
	d.runs++
	t.report("The same with nothing cached", pair{d.check().wall, whole, "s"}.String())
}

func preparing(r run.Run) time.Duration {
	return stepAt(r, run.Prepare).Ended.Sub(stepAt(r, run.Prepare).Started)
}

func goModule(name string) standin.Files {
	return standin.Files{
		".proofmill/config.yml": "", "go.mod": "module " + name + "\n\ngo 1.22\n", "greet.go": "package greet\n",
		"greet_test.go": "package greet\n\nimport (\n\t_ \"encoding/json\"\n\t\"testing\"\n)\n\nfunc TestBuilds(t *testing.T) {}\n",
	}
}

func goCaches(b *testing.B, t *table) {
	d, other := newDesk(b, goModule("greet")), newDesk(b, goModule("other"))
	prepare := func(repo string) float64 {
		_, r := d.product(run.Waiting, "run", "../brief.md", "--repo", repo)
		return preparing(r).Seconds()
	}
	first := prepare(".")
	t.atMost("A new Go repository's first test run, beside the same with an empty toolchain cache", pair{prepare(other.repo()), first, "s"}, 0.3)
	must(b, standin.Files{"greet.go": "package greet\n\nconst Moved = true\n"}.Write(d.repo()))
	d.commit()
	t.atMost("A second run's set-up and build of a Go module on a new base, beside the first", pair{prepare("."), first, "s"}, 0.25)
}

func largestDiff(b *testing.B, t *table) {
	peak := func(script string) float64 {
		d := newDesk(b, nil)
		d.agent.Play("planner", "", strings.Replace(harness.Plan, "src/greeting", "src/**", 1))
		d.agent.Play("builder", harness.Build+"; "+script, harness.Built)
		return d.cold().peak
	}
	small := peak("seq 9 >src/notes")
	for _, diff := range [][2]string{
		{"forty text files", `for i in $(seq 40); do seq -f "line %g of file $i, in plain words" 99999 | head -c 1040000 >src/f$i; done`},
		{"two files of random bytes", "for i in 1 2; do head -c 20900000 /dev/urandom >src/f$i; done"},
	} {
		t.atMost("A diff at the limit of 40 MiB, as "+diff[0]+": peak memory, beside a ten-line diff", pair{peak(diff[1]), small, "MiB"}, 1.5)
	}
}
