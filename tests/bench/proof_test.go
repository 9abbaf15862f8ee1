//go:build bench

package bench_test

import (
	"maps"
	"strings"
	"testing"

	"proofmill/internal/record/run"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

// slowProject has a suite that waits for five seconds, and a bug: pages(11, 5) leaves out the last page.
type slowProject struct {
	language, suite string
	base, test      standin.Files
	// source is the file in which mend replaces its first text with its second.
	source string
	mend   [2]string
}

const nodeHeader = "const test = require('node:test'), assert = require('node:assert'), { pages } = require('../src/pages')\n"

var slowNode = slowProject{"Node", "node --test", standin.Files{
	"package.json": `{"scripts": {"test": "node --test"}}`, "src/pages.js": "exports.pages = (n, size) => {\n  return Math.floor(n / size)\n}\n",
	"test/slow.test.js": nodeHeader + "for (let i = 0; i < 50; i++) test('slow ' + i, () => new Promise((done) => setTimeout(done, 100)))\n",
}, standin.Files{"test/short.test.js": nodeHeader + "test('short', () => assert.equal(pages(11, 5), 3))\n"}, "src/pages.js", [2]string{"floor", "ceil"}}

const javaPOM = `<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>a</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency></dependencies></project>`

var slowOthers = []slowProject{
	{"Go", "go test -count 1 ./...", standin.Files{
		"go.mod": "module pages\n\ngo 1.22\n", "pages.go": "package pages\n\nfunc Pages(n, size int) int {\n\treturn n / size\n}\n",
		"slow/slow_test.go": "package slow\n\nimport (\n\t\"testing\"\n\t\"time\"\n)\n\nfunc TestSlow(t *testing.T) { time.Sleep(5 * time.Second) }\n",
	}, standin.Files{
		"pages_test.go": "package pages\n\nimport \"testing\"\n\nfunc Test_short(t *testing.T) {\n\tif Pages(11, 5) != 3 {\n\t\tt.Error(\"wrong\")\n\t}\n}\n",
	}, "pages.go", [2]string{"return n ", "return (n + size - 1) "}},
	{"Python", "python3 -m pytest -q", standin.Files{
		"pages.py": "def pages(n, size):\n    return n // size\n", "test_slow.py": "import time\n\n\ndef test_slow():\n    time.sleep(5)\n",
	}, standin.Files{"test_short.py": "from pages import pages\n\n\ndef test_short():\n    assert pages(11, 5) == 3\n"},
		"pages.py", [2]string{"return n ", "return (n + size - 1) "}},
	{"Rust", "cargo test -q", standin.Files{
		"Cargo.toml": "[package]\nname = \"pages\"\nversion = \"1.0.0\"\nedition = \"2021\"\n", "src/lib.rs": "pub fn pages(n: u32, size: u32) -> u32 {\n    n / size\n}\n",
		"tests/slow.rs": "#[test]\nfn slow() {\n    std::thread::sleep(std::time::Duration::from_secs(5));\n}\n",
	}, standin.Files{"tests/short.rs": "#[test]\nfn test_short() {\n    assert_eq!(pages::pages(11, 5), 3);\n}\n"},
		"src/lib.rs", [2]string{"    n ", "    (n + size - 1) "}},
	{"Java", "mvn -q test", standin.Files{
		"pom.xml": javaPOM, "src/main/java/Pages.java": "class Pages {\n    static int of(int n, int size) {\n        return n / size;\n    }\n}\n",
		"src/test/java/SlowTest.java": "public class SlowTest {\n    @org.junit.Test\n    public void slow() throws Exception { Thread.sleep(5000); }\n}\n",
	}, standin.Files{
		"src/test/java/ShortTest.java": "public class ShortTest {\n    @org.junit.Test\n    public void test_short() {\n        org.junit.Assert.assertEquals(3, Pages.of(11, 5));\n    }\n}\n",
	}, "src/main/java/Pages.java", [2]string{"return n ", "return (n + size - 1) "}},
}

func writing(files standin.Files) (script string) {
	for name, content := range files {
		script += "cat >" + name + " <<'END'\n" + content + "END\n"
	}
	return script
}

func (p slowProject) fix() standin.Files {
	return standin.Files{p.source: strings.Replace(p.base[p.source], p.mend[0], p.mend[1], 1)}
}

// desk also returns the time of the suite by itself, once it is built.
func (p slowProject) desk(b *testing.B) (d *desk, bare float64) {
	files := standin.Files{".proofmill/config.yml": "", ".gitignore": "node_modules\ntarget\nCargo.lock\n__pycache__\n.pytest_cache\n"}
	maps.Copy(files, p.base)
	d = newDesk(b, files)
	d.git("rm", "-rq", "tests/greets.sh", "run-tests")
	d.commit()
	name := map[string]string{"Node": "short", "Go": "Test_short"}[p.language]
	if name == "" {
		name = "test_short"
	}
	d.agent.Play("planner", "", strings.Replace(harness.Plan, "src/greeting", "**", 1))
	d.agent.Play("tester", writing(p.test), strings.Replace(harness.Tests, "world", name, 1))
	d.agent.Play("builder", writing(p.fix()), harness.Built)
	d.shell(p.suite)
	return d, d.shell(p.suite).wall
}

func (d *desk) toVerdict() float64 {
	d.runs++
	_, r := d.product(run.Waiting, "run", "../brief.md")
	_, r = d.product(run.Accepted, "approve", r.ID)
	if r.Published().Verdict.Criteria[0].Fails == "" {
		d.b.Fatalf("the tests were not seen to fail: %+v", r.Published().Verdict.Criteria)
	}
	return stepAt(r, "gates").Ended.Sub(r.Plan().Approval.At).Seconds()
}

// withoutDifferences is toVerdict on a base that compares no behaviour.
func (d *desk) withoutDifferences() float64 {
	d.skipDifferences()
	return d.toVerdict()
}

func (d *desk) skipDifferences() {
	must(d.b, standin.Files{".proofmill/config.yml": "behaviour_diff: {skip: ['**']}\n"}.Write(d.repo()))
	d.commit()
}

func slowSuite(b *testing.B, t *table) {
	d, bare := slowNode.desk(b)
	d.runs++
	_, r := d.product(run.Accepted, "run", "../brief.md", "--approve")
	whole := stepAt(r, "gates").Ended.Sub(r.Created).Seconds()
	t.atMost("A whole run with nothing cached, to the last blocking verdict, beside its five-second Node suite", pair{whole, bare, "s"}, 3)
	toVerdict := d.toVerdict()
	t.atMost("From approval to that verdict", pair{toVerdict, bare, "s"}, 1.6)

	// The run has left the base's results, and none of this other fix.
	other := slowNode
	other.mend[1] = "ceil /* up */"
	d.git("checkout", "-qb", "work")
	must(b, other.fix().Write(d.repo()))
	must(b, standin.Files{"test/last.test.js": other.test["test/short.test.js"]}.Write(d.repo()))
	d.commit()
	t.atMost("`proofmill check` to its verdict, with the base's results cached", pair{d.check().wall, bare, "s"}, 1.6)
	d.git("checkout", "-q", "-")
	t.atMost("What `behaviour-diff` adds to a run, beside the Node suite", pair{toVerdict - d.withoutDifferences(), bare, "s"}, 0.5)
}

func otherLanguages(b *testing.B, t *table) {
	for _, p := range slowOthers {
		d, bare := p.desk(b)
		toVerdict := d.toVerdict()
		t.report("From approval to the last blocking verdict, in "+p.language, pair{toVerdict, bare, "s"}.String())
		if adds := (pair{toVerdict - d.withoutDifferences(), bare, "s"}); p.language == "Python" {
			t.atMost("What `behaviour-diff` adds to that", adds, 0.5)
		} else {
			t.report("What `behaviour-diff` adds to that", adds.String())
		}
	}
}
