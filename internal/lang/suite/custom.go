package suite

import (
	"fmt"
	"path"
	"strings"
)

func customJob(u Unit, selection Selection, site Site) Job {
	script := u.Script
	if u.Select != "" && len(selection.Files) > 0 && (len(selection.Names) > 0 || !strings.Contains(u.Select, "{tests}")) {
		script = strings.NewReplacer("{files}", Quote(selection.Files...), "{tests}", Quote(selection.Names...)).Replace(u.Select)
	}
	return Job{Script: packagePath(site) + script, report: func(exitCode int) Report {
		if u.JUnit == "" {
			return exitStatus(u, exitCode)
		}
		tests, err := readReports(u.JUnit, site)
		if err != nil {
			report := exitStatus(u, exitCode)
			report.Unreported = err.Error()
			return report
		}
		return Report{Tests: tests}
	}}
}

func exitStatus(u Unit, exitCode int) Report {
	t := Test{Suite: u.Dir, Package: u.Dir, Path: []string{"(the suite's exit status)"}, Status: Passed, Opaque: true}
	if exitCode != 0 {
		t.Status = Failed
	}
	return Report{Tests: []Test{t}}
}

func readReports(glob string, site Site) ([]Test, error) {
	var tests []Test
	files := newFileGuesser(site)
	for _, name := range site.Reports(glob) {
		data, err := site.Read(name)
		if err != nil {
			return nil, err
		}
		cases, err := readJUnit(data)
		if err != nil {
			return nil, fmt.Errorf("%s is not a JUnit report: %w", name, err)
		}
		for _, c := range cases {
			if t := c.test(); c.Name != "" {
				t.File, t.Package = files.guess(t), "."
				tests = append(tests, t)
			}
		}
	}
	if len(tests) == 0 {
		return nil, fmt.Errorf("the run wrote no report at %s that names a test", glob)
	}
	return tests, nil
}

// fileGuesser finds a test's file from its class, since few reports name the file.
type fileGuesser struct {
	root  string
	files map[string]string // by path, and by each dotted tail of the path without its extension
}

func newFileGuesser(site Site) fileGuesser {
	g := fileGuesser{root: site.Root + "/", files: map[string]string{}}
	for _, file := range site.Files {
		g.files[file] = file
		if !strings.Contains(strings.ToLower(file), "test") && !strings.Contains(strings.ToLower(file), "spec") {
			continue
		}
		parts := strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/")
		for i := range parts {
			g.files[strings.Join(parts[i:], ".")] = file
		}
		g.files[path.Base(file)] = file
	}
	return g
}

func (g fileGuesser) guess(t Test) string {
	if file := g.files[path.Clean(strings.TrimPrefix(t.File, g.root))]; file != "" {
		return file
	}
	for class := strings.TrimPrefix(t.Suite, g.root); ; class = strings.TrimSuffix(class, path.Ext(class)) {
		if file := g.files[class]; file != "" || path.Ext(class) == "" {
			return file
		}
	}
}
