package browser

import (
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestOnlyWhatTheBaseLacksFails(t *testing.T) {
	for want, seen := range map[judge.Status][2]browsed{
		judge.Passed:     {{problems: []string{"/: old"}}, {problems: []string{"/: old"}}},
		judge.Failed:     {{problems: []string{"/: old"}}, {problems: []string{"/: old", "/: new"}}},
		judge.Unverified: {{stuck: "no port"}, {stuck: "no port"}},
	} {
		if got := compare(judge.Result{}, seen[0], seen[1]); got.Status != want {
			t.Errorf("want %s, got %+v", want, got)
		}
	}
}

func TestAnAppThatStartsOnNeitherTreeIsUnverified(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	f.Want(Gate(config.Browser{Start: "exit 1", URL: "http://127.0.0.1:1"}), f.Change(judgetest.Fix), judge.Unverified, "cannot check the base either")
}
