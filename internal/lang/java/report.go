package java

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/junit"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/text/usertext"
)

// reportFormat is where and how a build tool writes JUnit's reports.
type reportFormat struct {
	// folder stands in a module's folder of built things.
	folder string
	amend  func(*junit.Case)
}

var surefireReports = reportFormat{folder: "surefire-reports", amend: func(*junit.Case) {}}

func (f reportFormat) pattern(dir string) string {
	return path.Join(dir, "**", f.folder, "**/TEST-*.xml")
}

func (f reportFormat) read(site testcmd.Site) testresult.Report {
	var report testresult.Report
	sources := map[string][]string{}
	for _, file := range site.Files {
		sources[path.Base(file)] = append(sources[path.Base(file)], file)
	}
	for _, name := range site.Glob(f.pattern(site.Dir)) {
		// A copy among a test's data, or in what the build made of that, is not this run's.
		if strings.Contains(name, "/test-classes/") || strings.Contains(name, "build/resources/") {
			continue
		}
		data, err := site.Read(name)
		var cases []junit.Case
		if err == nil {
			cases, err = junit.Parse(data)
		}
		if err != nil {
			report.Incomplete = fmt.Sprintf("%s is not a whole report: %v", name, err)
		}
		built, _, _ := strings.Cut(name, "/"+f.folder+"/")
		r := classReport{root: site.Dir, module: path.Dir(built), class: strings.TrimSuffix(strings.TrimPrefix(path.Base(name), "TEST-"), ".xml"), sources: sources}
		for _, c := range cases {
			f.amend(&c)
			if t := r.test(c); t.Status == testresult.Failed || c.Name != "" {
				report.Tests = append(report.Tests, t)
			}
		}
	}
	return report
}

// classReport is one file of a report.
type classReport struct {
	root, module, class string
	// sources lists the repository's files by their last names.
	sources map[string][]string
}

// fileOf returns the source of an outermost class, or "".
func (r classReport) fileOf(class string) string {
	tail := "/" + strings.ReplaceAll(class, ".", "/") + ".java"
	for _, file := range r.sources[path.Base(tail)] {
		if pathset.Within(file, path.Join(r.module, "src")) && strings.HasSuffix(file, tail) || file == path.Join(r.module, "test", tail) {
			return file
		}
	}
	return ""
}

func (r classReport) test(c junit.Case) testresult.Test {
	classes := strings.Split(c.Class, "$")
	// Some versions write a class's display name in place of its own.
	if own := strings.Split(r.class, "$"); r.fileOf(classes[0]) == "" && r.fileOf(own[0]) != "" {
		classes = own
	}
	if c.Name == c.Class || c.Name == "initializationError" {
		c.Name = ""
	}
	c.Name = withoutSignature(c.Name)
	c.Failures, c.Errors = shortened(c.Failures), shortened(c.Errors)
	t := c.Test()
	t.Suite, t.File, t.Package = classes[0], r.fileOf(classes[0]), r.module
	if r.module != r.root {
		t.Suite = r.module + "/" + t.Suite
	}
	if t.Real() {
		t.Path = slices.Concat(classes[1:], t.Path)
	}
	switch {
	case len(c.Errors) > 0:
		kind, _, _ := strings.Cut(c.Errors[0].Type, ":")
		t.Cause = cmp.Or(testresult.CauseOf(kind), kind[strings.LastIndexAny(kind, ".$")+1:], t.Cause)
	case len(c.Failures) > 0:
		t.Cause = testresult.Assertion
	}
	return t
}

// withoutSignature makes "adds(int, int)[1]" and "adds{int, int}[1]" into "adds[1]", as every version then names it alike.
func withoutSignature(name string) string {
	open, end := strings.IndexAny(name, "({[ "), strings.IndexAny(name, ")}")
	if open <= 0 || end < open || name[open] == '[' || name[open] == ' ' {
		return name
	}
	return name[:open] + name[end+1:]
}

// frameworks are the starts of the frames that say nothing of the code under test.
var frameworks = []string{"at org.junit.", "at org.apache.maven.", "at org.gradle.", "at java.base/jdk.internal.", "at java.base/java.lang.reflect.", "at sun.reflect."}

// shortened keeps the start of each trace, where the message is.
func shortened(problems []junit.Problem) []junit.Problem {
	var short []junit.Problem
	for _, problem := range problems {
		lines := slices.DeleteFunc(slices.Collect(strings.Lines(problem.Text)), func(line string) bool {
			return slices.ContainsFunc(frameworks, func(start string) bool { return strings.HasPrefix(strings.TrimSpace(line), start) })
		})
		problem.Text = usertext.Clip(strings.Join(lines, ""), testresult.MaxOutput/2)
		problem.Message = usertext.Clip(problem.Message, testresult.MaxOutput/4)
		short = append(short, problem)
	}
	return short
}
