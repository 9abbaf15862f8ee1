package settings

import (
	"slices"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func changesOf(f *judgetest.Fixture, change judgetest.Files) (changes Changes, judged func(file string) string) {
	f.WithPass(f.Change(change), func(pass *judge.Pass) (err error) {
		changes, err = Changed.Of(f.Context(), pass)
		return err
	})
	return changes, func(file string) string {
		content, _ := f.Options.Repo.File(f.Context(), changes.Judged, file) // an absent file is empty
		return string(content)
	}
}

func TestTheBasesSettingsJudgeWhateverThePlanAllows(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{".npmrc": "a=1\n"})
	for _, tc := range []struct {
		name   string
		expect judge.Expectations
		want   judge.Severity
	}{
		{"not declared", judge.Expectations{}, judge.Failure},
		{"declared", judge.Expectations{RunnerChanges: []string{".npmrc"}}, judge.Warning},
		{"by a person", judge.Expectations{Exempt: []string{".npmrc"}}, judge.Warning},
		{"with no plan", judge.Expectations{Inferred: true}, judge.Warning},
	} {
		f.Expect = tc.expect
		changes, judged := changesOf(f, judgetest.Files{".npmrc": "a=2\n", "calc.js": judgetest.Fixed})
		if len(changes.Findings) != 1 || changes.Findings[0].Severity != tc.want || judged(".npmrc") != "a=1\n" || judged("calc.js") != judgetest.Fixed {
			t.Errorf("%s: %+v", tc.name, changes)
		}
	}
}

func TestAManifestKeepsItsNewDependenciesAndItsOldTestScript(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{"package.json": `{"scripts": {"test": "node --test"}}`})
	changes, judged := changesOf(f, judgetest.Files{"package.json": `{"scripts": {"test": "true"}, "dependencies": {"left-pad": "1"}}`})
	manifest := judged("package.json")
	if !strings.Contains(manifest, "node --test") || !strings.Contains(manifest, "left-pad") || !slices.Equal(changes.Merged, []string{"package.json"}) {
		t.Errorf("%+v\n%s", changes, manifest)
	}
}

func TestNewSettingsThatGovernNoOldTestAreLeftAlone(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	if changes, judged := changesOf(f, judgetest.Files{"web/jest.config.js": "1"}); len(changes.Findings) > 0 || judged("web/jest.config.js") != "1" {
		t.Errorf("in a new folder: %+v", changes)
	}
	if changes, judged := changesOf(f, judgetest.Files{"jest.config.js": "1"}); len(changes.Findings) != 1 || judged("jest.config.js") != "" {
		t.Errorf("at the root: %+v", changes)
	}
}
