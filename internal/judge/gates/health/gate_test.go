package health

import (
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestTheGateRefusesANewBreach(t *testing.T) {
	cfg := config.Config{Health: config.Health{Mode: "block"}}
	f := judgetest.Of(t, cfg, judgetest.Files{"a.go": "package a\n"})
	f.Want(Gate(cfg.Health), f.Change(judgetest.Files{"b.go": "package a\n\nfunc f(a, b int) {}\n"}), judge.Passed)
	f.Want(Gate(cfg.Health), f.Change(judgetest.Files{"b.go": "package a\n\nfunc f(a, b, c, d int) {}\n"}), judge.Failed, "b.go:3: `f` measures 4")
}
