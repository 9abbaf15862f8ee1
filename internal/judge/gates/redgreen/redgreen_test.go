package redgreen

import (
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestATestMustFailBeforeAndPassNow(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	f.Want(Gate, f.Change(judgetest.RedTest, judgetest.Fix), judge.Passed, "failed by assertion before, and passed now")
	f.Want(Gate, f.Change(judgetest.RedTest), judge.Failed, "Not all of its tests ran and passed")
	f.Want(BeforeBuilding, f.Change(judgetest.RedTest), judge.Passed)

	green := judgetest.Files{"test/next.test.js": judgetest.NodeTest("counts on", "calc.double(1)", "2")}
	f.Want(Gate, f.Change(green, judgetest.Fix), judge.Failed, "None of its tests fails on the base")
	f.Want(BeforeBuilding, f.Change(green), judge.Failed, `"counts on" passed`)
}

func TestACustomRunnerRunsOnlyTheSelectedTests(t *testing.T) {
	const run = "node --test --test-reporter=junit --test-reporter-destination=out.xml"
	f := judgetest.New(t, config.Config{Test: config.Test{Run: run, Select: run + " {files}", JUnit: "out.xml"}}, nil)
	commands := f.Want(Gate, f.Change(judgetest.RedTest, judgetest.Fix), judge.Passed).Results[0].Commands
	if !strings.HasSuffix(commands[0].Command, "out.xml test/next.test.js") {
		t.Errorf("commands: %+v", commands)
	}
}
