package suite

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

//go:embed reporter.mjs
var nodeReporter []byte

func packagePath(site Site) string {
	return `export PATH="$PWD/node_modules/.bin:$PWD/../node_modules/.bin:$PWD/../../node_modules/.bin:"` +
		Quote(site.Root+"/node_modules/.bin") + `":$PATH"` + "\n"
}

var (
	nodeValueFlags = []string{"--import", "--require", "-r", "--loader", "--experimental-loader", "--env-file", "--conditions", "-C", "--test-concurrency", "--test-timeout", "--test-name-pattern", "--test-skip-pattern"}
	nodeOwnFlags   = regexp.MustCompile(`\s--test-reporter(?:-destination)?[= ]\S+|\s--watch\b`)
)

func nodeJob(u Unit, selection Selection, site Site) Job {
	script := cutScript(u.Script)
	words := strings.Fields(nodeOwnFlags.ReplaceAllString(script.runner, ""))
	flags, files := words[:1:1], []string(nil)
	for i, w := range words[1:] {
		if strings.HasPrefix(w, "-") || slices.Contains(nodeValueFlags, words[i]) {
			flags = append(flags, w)
		} else {
			files = append(files, w)
		}
	}
	flags = append(flags, "--test-reporter=spec --test-reporter-destination=stdout",
		Quote("--test-reporter="+site.Scratch+"/reporter.mjs", "--test-reporter-destination="+site.Scratch+"/report"))
	if pattern := titlePattern(selection.Names); pattern != "" {
		flags = append(flags, Quote("--test-name-pattern="+pattern))
	}
	return Job{
		Script: packagePath(site) + script.with(strings.Join(flags, " ")+" "+cmp.Or(u.arguments(selection.Files), strings.Join(files, " ")), selection),
		Inputs: map[string][]byte{"reporter.mjs": nodeReporter},
		report: func(exitCode int) Report {
			data, absent := site.ReadScratch("report")
			if report, ended := readNode(data, u, site.Root); ended {
				report.traceBuilt(site.Files)
				return report
			}
			report := noReport(exitCode)
			// Node makes the file as it starts, so a step before it has failed.
			if absent != nil && exitCode != 0 && script.before != "" {
				report.Tests = []Test{broken(u.Dir, "", "")}
				report.Tests[0].Package = u.Dir
			}
			return report
		},
	}
}

// titlePattern matches the tests of these names, whichever way their suites are joined on.
func titlePattern(names []string) string {
	var titles []string
	for _, name := range names {
		parts := qualifiers.Split(name, -1)
		titles = append(titles, regexp.QuoteMeta(parts[len(parts)-1]))
	}
	return strings.Join(titles, "|")
}

func readNode(data []byte, u Unit, root string) (report Report, ended bool) {
	for line := range bytes.Lines(data) {
		var event struct {
			File, Output                string
			Path                        []string
			Whole, Skipped, Failed, End bool
		}
		if json.Unmarshal(line, &event) != nil || len(event.Path) == 0 {
			ended = event.End
			continue
		}
		file := strings.TrimPrefix(event.File, root+"/")
		t := Test{Suite: file, File: file, Path: event.Path, Status: Passed, Output: event.Output}
		switch {
		case event.Whole && event.Failed:
			t = broken(file, file, event.Output)
		case event.Whole:
			t.Path = []string{file}
		case event.Skipped:
			t.Status = Skipped
		case event.Failed:
			t.Status = Failed
		}
		t.Package = u.Dir
		report.Tests = append(report.Tests, t)
	}
	return report, ended
}
