package java

import (
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// mvn goes on past a module whose tests fail, so that later modules are seen too. It skips the plugins
// that judge something other than behaviour: they would fail a few selected tests, or a tree that is broken on purpose.
const mvn = "mvn -B -fae -Dmaven.test.failure.ignore -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false" +
	" -Djacoco.skip -Dcheckstyle.skip -Dspotless.check.skip -Dspotless.apply.skip -Dspotbugs.skip -Dpmd.skip -Dcpd.skip -Drat.skip" +
	" -Dlicense.skip -Dfmt.skip -Dformatter.skip -Dimpsort.skip -Dspring-javaformat.skip -Danimal.sniffer.skip -Denforcer.skip"

// maven is one build.
type maven struct {
	// Modules can be built without the modules that need them.
	Modules []string
	// ByMethod is set when less than a class can be selected.
	ByMethod bool
	// Source is the Java version of a build that names no release. Set-up finds out whether the build needs a release.
	Source string
	// Packages is set when a module needs what another makes only as it is packaged.
	Packages bool
}

// packagePhase leaves out what only a release needs, and makes each jar anew so that none is shaded twice.
const packagePhase = "-Dmaven.javadoc.skip -Dmaven.source.skip -Dgpg.skip -Dmaven.jar.forceCreation package"

func (m maven) Command() string {
	if m.Packages {
		return "mvn package"
	}
	return "mvn test"
}

// Shims implements testcmd.Shimmed. Set-up has fetched only the plugins that are not skipped.
func (m maven) Shims(string) []testcmd.Shim {
	script := "exec " + strings.Replace(mvn, " -Dmaven.test.failure.ignore", "", 1) + " -o " + strings.TrimSuffix(packagePhase, "package")
	if m.Source != "" {
		script += `$(cd "$project" && sh ~/` + fetchFile + " flags 2>/dev/null) "
	}
	return []testcmd.Shim{{Program: "mvn", Script: script + `"$@"`}}
}

func (m maven) phase() string {
	if m.Packages {
		return packagePhase
	}
	return "test"
}

func (m maven) setup() string {
	setup := strings.TrimSpace("sh ~/" + fetchFile + " " + m.Source)
	if m.Packages {
		return "PHASE=" + shell.Quote(packagePhase) + " " + setup
	}
	return setup
}

func (m maven) Prepare(selection testcmd.Selection, site testcmd.Site) testcmd.Job {
	script := mvn + " -o"
	if m.Source != "" {
		script += " $(sh ~/" + fetchFile + " flags)"
	}
	if !selection.All() {
		script += m.projects(selection.Files, site.Dir) + m.tests(selection, site)
	}
	log, open := &buildLog{}, &openClasses{}
	return testcmd.Job{
		Script: script + " " + m.phase(), Stale: surefireReports.pattern(site.Dir), Watch: open.watching(log.line), Running: open.running,
		Read: func(exitCode int) testresult.Report {
			report := surefireReports.read(site)
			log.explain(&report, site.Dir, exitCode)
			return report
		},
	}
}

// projects narrows the build to the modules that hold some files, and the modules that they need.
func (m maven) projects(files []string, root string) string {
	var chosen []string
	for _, file := range files {
		module, _, _ := strings.Cut(file, "/src/")
		if !slices.Contains(m.Modules, module) || strings.Contains(module, ",") {
			return ""
		}
		chosen = append(chosen, strings.TrimPrefix(module, root+"/"))
	}
	slices.Sort(chosen)
	return " -am -pl " + shell.Quote(strings.Join(slices.Compact(chosen), ","))
}

// usualClasses are the classes that Surefire runs unless it is told otherwise.
var usualClasses = []string{"Test*", "*Test", "*Tests", "*TestCase"}

func (m maven) tests(selection testcmd.Selection, site testcmd.Site) string {
	var patterns []string
	for _, file := range selection.Files {
		text, _ := site.Read(file) // one that is absent has no tests to miss
		methods := m.methods(selection.Names, Language{}.Outline(file, string(text)))
		classes := []string{strings.TrimSuffix(path.Base(file), ".java")}
		switch inherited := isInherited(Language{}.Tokens(file, string(text)).Code()); {
		case inherited && methods == "":
			return ""
		case inherited:
			classes = usualClasses
		case methods != "":
			classes = append(classes, classes[0]+"$*")
		}
		for _, class := range classes {
			patterns = append(patterns, class+methods)
		}
	}
	return " " + shell.Quote("-Dtest="+strings.Join(patterns, ","))
}

// methods is the part of a pattern for the named tests of a file. It is empty unless the file defines some of them.
func (m maven) methods(names []string, outline lang.Outline) string {
	var methods []string
	for _, name := range names {
		words := strings.FieldsFunc(testresult.WithoutParameters(name), syntax.IsNotWordPart)
		for _, word := range words {
			if len(outline.Definitions[word]) > 0 {
				// JUnit 4 puts a parameter's number after the name.
				methods = append(methods, word, word+"[*]")
			}
		}
	}
	if !m.ByMethod || len(methods) == 0 {
		return ""
	}
	slices.Sort(methods)
	return "#" + strings.Join(slices.Compact(methods), "+")
}
