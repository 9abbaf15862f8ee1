package project

import (
	"maps"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/suite"
)

var pythonTest = regexp.MustCompile(`(?:(?:^|/)test_[^/]*|_test|(?:^|/)tests/.*)\.py$`)

func isPythonTest(file string) bool { return pythonTest.MatchString(file) }

func (d *detector) python() {
	dirs := d.folders(manifest.PyProject, "setup.py", "pytest.ini")
	stray := func(file string) bool {
		named := strings.HasPrefix(path.Base(file), "test_") || strings.HasSuffix(file, "_test.py")
		return named && isPythonTest(file) && !slices.ContainsFunc(dirs, func(dir string) bool { return suite.Within(file, dir) })
	}
	for _, dir := range append(d.orRoot(nil, stray, suite.Pytest), dirs...) {
		if slices.ContainsFunc(d.units, func(u suite.Unit) bool { return u.Dir == dir }) {
			continue
		}
		d.units = append(d.units, suite.Unit{Kind: suite.Pytest, Dir: dir})
		switch {
		case d.has[path.Join(dir, "uv.lock")]:
			d.installs = append(d.installs, install{
				dir: dir, manifest: manifest.PyProject, lockfile: "uv.lock",
				setup: "uv sync --frozen --all-packages --all-extras", relock: always("uv lock"),
			})
		case !d.has["uv.lock"]:
			d.installs = append(d.installs, install{dir: dir, setup: d.pipSetup(dir)})
		}
	}
}

var testExtras = []string{"test", "tests", "testing", "dev"}

// pipSetup is empty when the operator's pytest is all that the project needs.
func (d *detector) pipSetup(dir string) string {
	var arguments []string
	needed := map[string]string{}
	for _, file := range d.matching(manifest.IsRequirements) {
		if home := path.Dir(file); (home == dir || home == path.Join(dir, "requirements")) && !strings.Contains(path.Base(file), "doc") {
			maps.Copy(needed, manifest.Dependencies(file, d.Content[file]))
			arguments = append(arguments, "-r", strings.TrimPrefix(file, dir+"/"))
		}
	}
	content := d.Content[path.Join(dir, manifest.PyProject)]
	list := func(keys ...string) []string {
		return manifest.Strings(manifest.Value(manifest.PyProject, content, keys...))
	}
	listed := list("project", "dependencies")
	for _, extra := range testExtras {
		listed = slices.Concat(listed, list("project", "optional-dependencies", extra), list("dependency-groups", extra))
	}
	maps.Copy(needed, manifest.Dependencies("requirements.txt", []byte(strings.Join(listed, "\n"))))
	arguments = append(arguments, listed...)
	if _, err := exec.LookPath("pytest"); err != nil {
		arguments = append(arguments, "pytest")
	} else if delete(needed, "pytest"); len(needed) == 0 {
		return ""
	}
	return "python3 -m venv --system-site-packages .venv && .venv/bin/python -m pip install --quiet " + suite.Quote(arguments...)
}
