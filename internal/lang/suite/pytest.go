package suite

import (
	"path"
	"regexp"
	"strings"
)

// pytestPrelude finds the project's code without installing it, and prefers the project's own pytest.
const pytestPrelude = `export PYTHONPATH="$PWD:$PWD/src${PYTHONPATH:+:$PYTHONPATH}"
for venv in "$PWD/.venv" "$root/.venv"; do
  for packages in "$venv"/lib/python*/site-packages; do
    [ -d "$packages" ] && PATH="$venv/bin:$PATH" && { [ -x "$venv/bin/pytest" ] || PYTHONPATH="$PYTHONPATH:$packages"; }
  done
done
command -v pytest >/dev/null || pytest() { python3 -m pytest "$@"; }
`

// pytestNothingCollected is pytest's exit status when no test matched.
const pytestNothingCollected = "5"

func pytestJob(u Unit, selection Selection, site Site) Job {
	script := "pytest -q --tb=short --maxfail=0 --continue-on-collection-errors --rootdir=. -o junit_family=xunit1 " +
		Quote("-o", "cache_dir="+site.Scratch+"/cache", "--junitxml="+site.Scratch+"/report")
	if keywords := pytestKeywords(selection.Names); keywords != "" {
		script += " -k " + Quote(keywords)
	}
	script += " " + u.arguments(selection.Files) + "\nstatus=$?; [ $status = " + pytestNothingCollected + " ] || exit $status"
	return Job{Script: "root=" + Quote(site.Root) + "\n" + pytestPrelude + script, report: func(exitCode int) Report {
		data, err := site.ReadScratch("report")
		if err != nil {
			return noReport(exitCode)
		}
		cases, err := readJUnit(data)
		if err != nil {
			return noReport(exitCode)
		}
		return readPytest(cases, u, newFileGuesser(site))
	}}
}

var pythonName = regexp.MustCompile(`(?:^|[:.])(\w+)$`)

func pytestKeywords(names []string) string {
	functions := make([]string, len(names))
	for i, name := range names {
		m := pythonName.FindStringSubmatch(strings.ReplaceAll(withoutParameters(name), " > ", "::"))
		if m == nil {
			return ""
		}
		functions[i] = m[1]
	}
	return strings.Join(functions, " or ")
}

func readPytest(cases []junitCase, u Unit, files fileGuesser) (report Report) {
	for _, c := range cases {
		if c.Name == "" {
			report.Incomplete = "pytest was stopped in the middle of a test"
			continue
		}
		t := c.test()
		t.File, t.Package = path.Join(u.Dir, c.File), u.Dir
		module := strings.ReplaceAll(strings.TrimSuffix(c.File, ".py"), "/", ".")
		classes, own := strings.CutPrefix(c.Class, module)
		// An inherited test is reported with its base class's file.
		if own || c.Class == "pytest" {
			t.Suite = t.File
		} else if file := files.guess(Test{Suite: c.Class}); file != "" {
			t.File = file
		}
		if own && classes != "" {
			t.Path = append(strings.Split(strings.TrimPrefix(classes, "."), "."), c.Name)
		}
		report.Tests = append(report.Tests, t)
	}
	return report
}
