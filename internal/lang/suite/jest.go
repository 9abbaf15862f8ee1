package suite

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"proofmill/internal/text/usertext"
)

// rewriting flags would wait for ever, stop early, or make every snapshot match.
var rewriting = regexp.MustCompile(`\s(?:--watch(?:All)?|watch|-u|--update(?:Snapshot)?|--bail(?:[= ]\d+)?|--run)(\s|$)`)

func vitestJob(u Unit, selection Selection, site Site) Job {
	return jsonJob(u, selection, site, "--run --reporter=default --reporter=json "+Quote("--outputFile.json="+site.Scratch+"/report"))
}

func jestJob(u Unit, selection Selection, site Site) Job {
	flags := "--ci --json " + Quote("--outputFile="+site.Scratch+"/report")
	if len(selection.Files) > 0 {
		flags += " --runTestsByPath"
	}
	return jsonJob(u, selection, site, flags)
}

// jsonJob serves Jest and Vitest, which write the same report.
func jsonJob(u Unit, selection Selection, site Site, flags string) Job {
	script := cutScript(u.Script)
	own, paths, _ := strings.Cut(script.runner+" ", " -- ") // after which our flags would be taken for paths
	command := rewriting.ReplaceAllString(own, "$1") + " " + flags
	if !strings.Contains(command, "--passWithNoTests") {
		command += " --passWithNoTests"
	}
	if pattern := titlePattern(selection.Names); pattern != "" {
		command += " " + Quote("--testNamePattern="+pattern)
	}
	return Job{
		Script: packagePath(site) + script.with(command+" "+cmp.Or(u.arguments(selection.Files), paths), selection),
		report: func(exitCode int) Report {
			data, _ := site.ReadScratch("report") // an absent report does not parse
			if report, ok := readJest(data, u, site.Root); ok {
				report.traceBuilt(site.Files)
				return report
			}
			return noReport(exitCode)
		},
	}
}

type jestFile struct {
	Name, Status, Message string
	AssertionResults      []struct {
		AncestorTitles, FailureMessages []string
		Title, Status                   string
	}
}

func readJest(data []byte, u Unit, root string) (report Report, ok bool) {
	var results struct{ TestResults []jestFile }
	if json.Unmarshal(data, &results) != nil {
		return report, false
	}
	for _, result := range results.TestResults {
		report.Tests = append(report.Tests, result.tests(strings.TrimPrefix(result.Name, root+"/"))...)
	}
	for i := range report.Tests {
		report.Tests[i].Package = u.Dir
	}
	return report, true
}

var (
	jestStatuses = map[string]Status{"passed": Passed, "failed": Failed}
	vendorFrames = regexp.MustCompile(`\n\s+at .*(?:node_modules|node:).*`)
)

func (f jestFile) tests(file string) []Test {
	var tests []Test
	explained := false
	for _, a := range f.AssertionResults {
		t := Test{Suite: file, File: file, Status: jestStatuses[a.Status]}
		for _, title := range a.AncestorTitles {
			if title != "" {
				t.Path = append(t.Path, title)
			}
		}
		t.Path = append(t.Path, a.Title)
		t.Output = usertext.Clip(vendorFrames.ReplaceAllString(strings.Join(a.FailureMessages, "\n"), ""), maxOutput)
		tests, explained = append(tests, t), explained || t.Status == Failed
	}
	if f.Status == "failed" && !explained {
		tests = append(tests, broken(file, file, usertext.Clip(f.Message, maxOutput)))
	}
	return tests
}
