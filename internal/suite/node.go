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

// lastCommand splits a package's script before the runner that it ends with.
var lastCommand = regexp.MustCompile(`^((?:.*(?:&&|;))?\s*(?:(?:\w+=\S*|cross-env|npx|c8|nyc|pnpm exec|yarn)\s+)*)([^&;|<>]*)$`)

// RunnerOf returns the kind of runner that a package's test script ends with, or Custom.
func RunnerOf(script string) string {
	m := lastCommand.FindStringSubmatch(script)
	if m == nil {
		return Custom
	}
	words := append(strings.Fields(m[2]), "")
	switch {
	case words[0] == Vitest || words[0] == Jest:
		return words[0]
	case words[0] == Node && strings.Contains(m[2], "/jest"):
		return Jest
	case (words[0] == Node || words[0] == "tsx") && slices.Contains(words, "--test"):
		return Node
	}
	return Custom
}

func packagePath(site Site) string {
	return `export PATH="$PWD/node_modules/.bin:$PWD/../node_modules/.bin:$PWD/../../node_modules/.bin:"` +
		Quote(site.Root+"/node_modules/.bin") + `":$PATH"` + "\n"
}

var (
	nodeValueFlags = []string{"--import", "--require", "-r", "--loader", "--experimental-loader", "--env-file", "--conditions", "-C", "--test-concurrency", "--test-timeout", "--test-name-pattern", "--test-skip-pattern"}
	nodeOwnFlags   = regexp.MustCompile(`\s--test-reporter(?:-destination)?[= ]\S+|\s--watch\b`)
)

func nodeJob(u Unit, selection Selection, site Site) Job {
	m := lastCommand.FindStringSubmatch(u.Script)
	words := strings.Fields(nodeOwnFlags.ReplaceAllString(m[2], ""))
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
		Script: packagePath(site) + m[1] + strings.Join(flags, " ") + " " + cmp.Or(u.arguments(selection.Files), strings.Join(files, " ")),
		Inputs: map[string][]byte{"reporter.mjs": nodeReporter},
		report: func(exitCode int) Report {
			data, _ := site.ReadScratch("report") // an absent report has no end either
			if report, ended := readNode(data, u, site.Root); ended {
				return report
			}
			return noReport(exitCode)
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
