package heldout

import (
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestHeldOutTestsMustRunAndPass(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	f.Expect.HeldOut = []string{"test/next.test.js"}
	f.Want(Gate, f.Change(judgetest.RedTest, judgetest.Fix), judge.Passed, "1 test that the builder never saw")
	f.Want(Gate, f.Change(judgetest.RedTest), judge.Failed, "counts on failed")
	f.Want(Gate, f.Change(judgetest.Fix), judge.Failed, "missing from the commit")

	f.Expect.Corrected = true
	emptied := judgetest.Files{"test/next.test.js": "const test = require('node:test');\ntest('counts on', () => {});\n"}
	f.Want(Gate, f.Change(emptied, judgetest.Fix), judge.Failed, "no held-out test fails on the base")
}
