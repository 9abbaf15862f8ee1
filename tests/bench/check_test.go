//go:build bench

package bench_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/testkit/actionjob"
	"proofmill/internal/testkit/standin"
)

// slowVitest is slowNode for pr-witness, which does not know Node's own runner.
var slowVitest = slowProject{"Vitest", "npm install --no-audit && npx vitest run", standin.Files{
	"package.json":      `{"type": "module", "scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "4"}}`,
	"src/pages.js":      "export const pages = (n, size) => {\n  return Math.floor(n / size)\n}\n",
	"test/slow.test.js": "import { test } from 'vitest'\nfor (let i = 0; i < 50; i++) test('slow ' + i, () => new Promise((done) => setTimeout(done, 100)))\n",
}, standin.Files{
	"test/short.test.js": "import { expect, test } from 'vitest'\nimport { pages } from '../src/pages.js'\ntest('short', () => expect(pages(11, 5)).toBe(3))\n",
}, "src/pages.js", [2]string{"floor", "ceil"}}

// commitFix commits the fix and its test on a branch, in a folder of the repository.
func (d *desk) commitFix(p slowProject, folder string) {
	d.git("checkout", "-qb", "work")
	files := p.fix()
	maps.Copy(files, p.test)
	must(d.b, files.Write(filepath.Join(d.repo(), folder)))
	d.commit()
}

// check returns what a check costs that must come out clean.
func (d *desk) check() cost {
	spent, r := d.product("", "check", "--quick")
	if r.Grade() != "clean" {
		d.b.Fatalf("the check says %s: %+v", r.Grade(), r.Published().Verdict)
	}
	return spent
}

func besideWitness(b *testing.B, t *table) {
	python := slowOthers[slices.IndexFunc(slowOthers, func(p slowProject) bool { return p.language == "Python" })]
	for _, p := range []slowProject{python, slowVitest} {
		d, _ := p.desk(b)
		d.skipDifferences()
		d.commitFix(p, ".")
		d.shell(fromPyPI("pr-witness"))
		// It leaves installing to its workflow.
		install := map[string]string{"Vitest": "npm ci --no-audit --cache \"$(mktemp -d -p ..)\" && "}[p.language]
		d.runs++
		ours := d.check()
		theirs, out := d.measure(d.sh(withTools + install + "pr-witness --base main --head HEAD --format json"))
		if !strings.Contains(string(out), `"verdict": "clean"`) {
			b.Fatalf("pr-witness says:\n%s", out)
		}
		t.atMost("A check with nothing cached, less `necessity` and `behaviour-diff`, on a five-second "+p.language+" suite, beside pr-witness", pair{ours.wall, theirs.wall, "s"}, 0.5)
		t.atMost("The same: CPU", pair{ours.cpu, theirs.cpu, "s"}, 2)
	}
}

// actionRuns uses a project whose own commands take next to no time. The first run has no Go cache, as on a new runner.
func actionRuns(b *testing.B, t *table) {
	d := newDesk(b, nil)
	base := d.git("rev-parse", "HEAD")
	cache, times := &actionjob.Cache{}, [2]float64{}
	for i, greeting := range []string{"hello world\n", "hello, world\n"} {
		must(b, standin.Files{"src/greeting": greeting, "tests/world.sh": "grep -q world src/greeting\n"}.Write(d.repo()))
		d.commit()
		job := actionjob.Job{
			Workspace: d.repo(), Temp: filepath.Join(d.dir, "temp"), Cache: cache, Env: []string{"GOCACHE=" + filepath.Join(d.dir, "temp", "go"), "GOGC="},
			Context: map[string]string{"github.event_name": "pull_request", "github.event.pull_request.base.sha": base, "github.run_id": greeting},
		}
		times[i] = seconds(func() {
			if seen, status := job.Run(b); status != 0 {
				b.Fatal(seen)
			}
		})
	}
	t.atMost("The action's second run on a pull request, beside its first", pair{times[1], times[0], "s"}, 0.2)
}
