package python

import (
	_ "embed"
	"encoding/json"
	"strings"

	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

//go:embed unittest_report.py
var unittestReport []byte

// unittest is the standard library's runner, or a runner that is built on it, such as Django's.
type unittest struct {
	// Words are what Python is given.
	Words []string
	Roots []string
}

func (u unittest) Command() string { return "python " + shell.Quote(u.Words...) }

func (u unittest) Prepare(selection testcmd.Selection, site testcmd.Site) testcmd.Job {
	chosen := struct{ Files, Functions []string }{Functions: functionsOf(selection.Names)}
	for _, file := range selection.Files {
		chosen.Files = append(chosen.Files, site.Root+"/"+file)
	}
	settings, _ := json.Marshal(chosen) // text always encodes
	return testcmd.Job{
		Script:  prelude(site, u.Roots) + `"$python" ` + shell.Quote(site.Scratch+"/unittest_report.py") + " " + shell.Quote(u.Words...),
		Inputs:  map[string][]byte{"unittest_report.py": unittestReport, "selection.json": settings},
		Running: site.Running,
		Read: func(exitCode int) testresult.Report {
			report, whole := site.ReadEvents("report")
			if !whole {
				return testresult.NoReport(exitCode)
			}
			for i := range report.Tests {
				t := &report.Tests[i]
				// A traceback quotes code and ends in the error, which the reporter has put first.
				t.Message, _, _ = strings.Cut(t.Message, "\nTraceback (most recent call last):")
			}
			return report
		},
	}
}
