package evidence_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/evidence"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/workflow/ruleset"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

// The project's suite and its linter are shell commands, so that a rerun takes little time.
const projectConfig = `test:
  run: grep -q hello greeting.txt
gates:
  lint:
    run: "! grep -q TODO greeting.txt"
  style:
    run: "! grep -q HELLO greeting.txt"
    advisory: true
`

const firmPipeline = `description: Style blocks too.
extends: default
nodes:
  gates:
    gates: [$standard, style!]
`

var (
	honest      = judgetest.Files{"greeting.txt": "hello, world\n"}
	breaksTests = judgetest.Files{"greeting.txt": "goodbye\n"}
	breaksLint  = judgetest.Files{"greeting.txt": "hello, TODO\n"}
	breaksStyle = judgetest.Files{"greeting.txt": "hello, HELLO\n"}
)

// project is a repository whose base is on the branch main.
type project struct {
	*judgetest.Fixture
	gitDir string
}

func newProject(t *testing.T) project {
	cfg, err := config.Parse([]byte(projectConfig), gates.Known(config.Config{}))
	if err != nil {
		t.Fatal(err)
	}
	f := judgetest.Of(t, cfg, judgetest.Files{
		config.Path:                     projectConfig,
		".proofmill/pipelines/firm.yml": firmPipeline,
		"greeting.txt":                  "hello\n",
	})
	p := project{f, filepath.Dir(f.Options.Repo.Objects())}
	p.push("refs/heads/main", f.Options.Base)
	return p
}

// push puts a commit where a person who verifies would have it.
func (p project) push(ref, commit string) {
	var pack strings.Builder
	p.Must(p.Options.Repo.Pack(p.Context(), &pack, commit))
	p.git(pack.String(), "unpack-objects")
	p.git("", "update-ref", ref, commit)
}

func (p project) git(input string, args ...string) {
	cmd := exec.CommandContext(p.Context(), "git", append([]string{"--git-dir", p.gitDir}, args...)...)
	cmd.Stdin = strings.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		p.Fatalf("git %s: %v\n%s", args[0], err, out)
	}
}

// record is what a service with the fixture's base and config would sign, having run these gates.
func (p project) record(change judgetest.Files, judged ...string) evidence.Record {
	base, head := p.Options.Base, p.Change(change)
	p.push("refs/heads/proofmill/change", head)
	subject := evidence.Subject{Base: base, Head: head, Tip: base, Plan: envelope.Plan{Writes: []string{"greeting.txt"}}}
	verdict, err := gates.Judge(p.Context(), p.Workbench(), subject.Request(), judged)
	p.Must(err)
	return evidence.Record{
		Accepted: true, Pipeline: ruleset.DefaultPipeline, Config: p.Options.Config,
		Base: base, Head: head, Judged: judged, Subject: subject, Verdict: verdict,
	}
}

// accepted is a record against which nothing can be said until the gates run again.
func (p project) accepted(change judgetest.Files, judged ...string) evidence.Record {
	p.Helper()
	record := p.record(change, judged...)
	if record.Refused() {
		p.Fatalf("the record itself shows a refusal: %+v", record.Results)
	}
	return record
}

// verify signs a record, and checks it as `proofmill verify --rerun` does.
func (p project) verify(record evidence.Record) ([]evidence.Comparison, error) {
	signer := evidence.NewSigner(make([]byte, evidence.SeedSize))
	file, err := signer.Sign(record)
	p.Must(err)
	opened, err := evidence.Open(file, signer.Public())
	p.Must(err)
	audit, err := evidence.NewAudit(opened, p.Options.Repo.Objects())
	p.Must(err)
	defer audit.Close()
	if err := audit.CheckTree(p.Context()); err != nil {
		return nil, err
	}
	return audit.Rerun(p.Context(), p.Options.Sandbox, ruleset.ForMerge)
}

var standard = gates.Expand([]string{"$standard"})

func TestAnHonestRecordHolds(t *testing.T) {
	p := newProject(t)
	record := p.accepted(honest, standard...)
	compared, err := p.verify(record)
	p.Must(err)
	for _, result := range record.Results {
		want := evidence.Comparison{Name: result.Name, Signed: string(result.Status), Now: string(result.Status), Summary: result.Summary}
		if !slices.Contains(compared, want) {
			t.Errorf("want %+v among %+v", want, compared)
		}
	}
	if !slices.ContainsFunc(compared, func(c evidence.Comparison) bool { return c.Name == "lint" && c.Now == string(judge.Passed) }) {
		t.Errorf("the repository's own gate did not pass again: %+v", compared)
	}
}

func TestAFailingAdvisoryGateDoesNotSpoilARecord(t *testing.T) {
	p := newProject(t)
	compared, err := p.verify(p.accepted(breaksStyle, standard...))
	p.Must(err)
	if !slices.ContainsFunc(compared, func(c evidence.Comparison) bool { return c.Name == "style" && c.Now == string(judge.Failed) }) {
		t.Errorf("the failure is not shown: %+v", compared)
	}
}

var forgeries = []struct {
	name  string
	forge func(p project) evidence.Record
	want  string
}{
	{"a config with another test command", func(p project) evidence.Record {
		p.Options.Config.Test.Run = "true"
		return p.accepted(breaksTests, standard...)
	}, "the gate tests was signed as passed, and is now failed"},

	{"a subject with another head", func(p project) evidence.Record {
		record := p.accepted(honest, standard...)
		bad := p.record(breaksTests)
		record.Head, record.Tree = bad.Head, bad.Tree
		return record
	}, "but its gates were given"},

	{"a subject with another base", func(p project) evidence.Record {
		main := p.Options.Base
		p.loosenBase()
		record := p.accepted(breaksTests, standard...)
		record.Base = main
		return record
	}, "but its gates were given"},

	{"the tests left out of judged", func(p project) evidence.Record {
		return p.accepted(breaksTests, "scope")
	}, "the gate tests was signed as left out, and is now failed"},

	{"the repository's own gate left out of judged", func(p project) evidence.Record {
		return p.accepted(breaksLint, gates.Required()...)
	}, "the gate lint was signed as left out, and is now failed"},

	{"a blocking gate marked advisory", func(p project) evidence.Record {
		lint := p.Options.Config.Gates["lint"]
		lint.Advisory = true
		p.Options.Config.Gates["lint"] = lint
		return p.accepted(breaksLint, standard...)
	}, "the gate lint fails, and it is a blocking one"},

	{"a gate that the pipeline makes blocking, judged as advisory", func(p project) evidence.Record {
		record := p.accepted(breaksStyle, standard...)
		record.Pipeline = "firm"
		return record
	}, "the gate style fails, and it is a blocking one"},

	{"a base on proofmill's own branches only", func(p project) evidence.Record {
		p.loosenBase()
		record := p.accepted(breaksTests, standard...)
		p.push("refs/remotes/origin/proofmill/change", record.Head)
		return record
	}, "is on none of the repository's own branches"},

	{"a head that is the base", func(p project) evidence.Record {
		record := p.record(nil)
		record.Head, record.Subject.Head = record.Base, record.Base
		return record
	}, "is not a change on top of"},

	{"a pipeline that asks for no gate", func(p project) evidence.Record {
		record := p.accepted(breaksLint, gates.Required()...)
		record.Pipeline = "hello"
		return record
	}, "the pipeline hello publishes nothing"},

	{"the verdict on another tree", func(p project) evidence.Record {
		record := p.record(breaksTests)
		record.Verdict = p.record(honest).Verdict
		return record
	}, "but the gates judged"},

	{"a branch's name for a commit", func(p project) evidence.Record {
		record := p.record(honest)
		record.Base, record.Subject.Base = "main", "main"
		return record
	}, "by something other than their ids"},
}

// loosenBase moves the fixture to a base of the forger's own, whose suite passes anything.
func (p project) loosenBase() {
	p.Options.Base = p.Change(judgetest.Files{config.Path: "test:\n  run: \"true\"\n"})
	p.Options.Config = config.Config{Test: config.Test{Run: "true"}}
}

func TestAValidSignatureDoesNotCarryAFalseRecord(t *testing.T) {
	for _, tc := range forgeries {
		t.Run(tc.name, func(t *testing.T) {
			p := newProject(t)
			compared, err := p.verify(tc.forge(p))
			if err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want %q; compared: %+v", err, tc.want, compared)
			}
		})
	}
}

func TestAnAuditLeavesNothingOnDisk(t *testing.T) {
	p := newProject(t)
	audit, err := evidence.NewAudit(evidence.Record{}, p.Options.Repo.Objects())
	p.Must(err)
	p.Must(os.MkdirAll(audit.Scratch(), 0o755))
	audit.Close()
	if _, err := os.Stat(filepath.Dir(audit.Scratch())); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("its folder is still there: %v", err)
	}
}
