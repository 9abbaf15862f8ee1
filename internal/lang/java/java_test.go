package java

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/lang"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

func siteOf(files map[string]string) testcmd.Site {
	names := slices.Sorted(maps.Keys(files))
	return testcmd.Site{
		Dir: ".", Files: names, Read: func(name string) ([]byte, error) { return []byte(files[name]), nil },
		Glob: func(string) []string {
			return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasSuffix(name, ".xml") })
		},
	}
}

func TestASelectionBuildsAndRunsOnlyWhatItNeeds(t *testing.T) {
	const plain, base = "core/src/test/java/a/SumTest.java", "app/src/test/java/a/Base.java"
	site := siteOf(map[string]string{plain: "class SumTest { @Test void adds() {} }", base: "abstract class Base { @Test void shared() {} }"})
	modern := maven{Modules: []string{"core", "app"}, ByMethod: true}
	for _, tc := range []struct {
		runner    maven
		selection testcmd.Selection
		want      string
	}{
		{modern, testcmd.Everything(), ""},
		{modern, testcmd.Selection{Files: []string{plain}}, " -am -pl core -Dtest=SumTest"},
		{modern, testcmd.Selection{Files: []string{plain}, Names: []string{"a.SumTest#adds[1]"}}, " -am -pl core -Dtest=SumTest#adds+adds[*],SumTest$*#adds+adds[*]"},
		{maven{}, testcmd.Selection{Files: []string{plain}, Names: []string{"adds"}}, " -Dtest=SumTest"},
		{modern, testcmd.Selection{Files: []string{base}}, " -am -pl app"},
	} {
		if got := strings.ReplaceAll(tc.runner.Prepare(tc.selection, site).Script, "'", ""); got != mvn+" -o"+tc.want+" test" {
			t.Errorf("%+v: %s", tc.selection, strings.TrimPrefix(got, mvn))
		}
	}
}

func TestReportsNameEachTestWithItsFileAndCause(t *testing.T) {
	const source = "app/src/test/java/a/SumTest.java"
	job := maven{}.Prepare(testcmd.Everything(), siteOf(map[string]string{source: "", "app/target/surefire-reports/TEST-a.SumTest.xml": `<testsuite>
<testcase classname="a.SumTest$Big" name="adds(int, int)[2]"><failure type="org.opentest4j.MultipleFailuresError">two</failure></testcase>
<testcase classname="Sums of numbers" name="divides"><error type="a.Calc$Overflow">no</error></testcase>
<testcase classname="a.SumTest" name=""><error type="java.io.IOException">in set-up</error></testcase></testsuite>`}))
	var got []string
	for _, test := range job.Read(0).Tests {
		if test.File != source || test.Package != "app" {
			t.Errorf("%+v", test)
		}
		got = append(got, test.ID()+" "+test.Cause)
	}
	want := []string{"app/a.SumTest::Big > adds[2] assertion", "app/a.SumTest::divides Overflow", "app/a.SumTest::(outside any test) IOException"}
	if !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func TestACrashIsNoPassAndABuildErrorNoCrash(t *testing.T) {
	read := func(line string, exitCode int) testresult.Report {
		job := maven{}.Prepare(testcmd.Everything(), siteOf(nil))
		job.Watch([]byte(line))
		return job.Read(exitCode)
	}
	if crash := read("[ERROR] The forked VM terminated without properly saying goodbye.\r\n", 0); crash.Clean() {
		t.Errorf("%+v", crash)
	}
	broken := read("[ERROR] Failed to execute goal compile on project a: Compilation failure\n", 1)
	if broken.Incomplete != "" || len(broken.Tests) != 1 || broken.Tests[0].Kind != testresult.Broken {
		t.Errorf("%+v", broken)
	}
}

func TestAModuleThatFailsAfterItsTestsHidesNone(t *testing.T) {
	const (
		tested = "[INFO] --- maven-surefire-plugin:3.5.2:test (default-test) @ shrink ---\n"
		failed = "[ERROR] Failed to execute goal org.codehaus.mojo:exec-maven-plugin:3.6.3:java (r8) on project shrink: No R8 -> [Help 1]\n"
		unmet  = "[ERROR] Failed to execute goal on project shrink: Could not resolve dependencies\n"
		gaveUp = "[INFO] Later ........ SKIPPED\n"
	)
	for log, hides := range map[string]bool{tested + failed: false, failed: true, unmet: true, tested + gaveUp + failed: true} {
		job := maven{}.Prepare(testcmd.Everything(), siteOf(nil))
		for line := range strings.Lines(log) {
			job.Watch([]byte(line))
		}
		report := job.Read(1)
		named := strings.Contains(report.Incomplete, "the module `shrink`")
		if step := len(report.Failures()) == 1 && report.Tests[0].Tolerated; named != hides || step == hides {
			t.Errorf("%s: %+v", log, report)
		}
	}
}

func FuzzBuildLog(f *testing.F) {
	f.Add("[INFO] --- surefire:3:test (a) @ b ---\n[INFO] c SKIPPED\n[ERROR] Failed to execute goal d (e) on project b: f\n")
	f.Fuzz(func(t *testing.T, text string) {
		log, report := &buildLog{}, testresult.Report{}
		for line := range strings.Lines(text) {
			log.line([]byte(line))
		}
		if log.explain(&report, ".", 1); report.Clean() {
			t.Error("a failed build is clean")
		}
	})
}

func TestSettingsArePutBackAndDependenciesKept(t *testing.T) {
	const before = "\uFEFF<project>\r\n<name>\xe9</name><build><finalName>a</finalName></build></project>"
	const added = "<dependencies><dependency><artifactId>b</artifactId></dependency></dependencies>"
	after := strings.Replace(before, "</build>", "<plugins><plugin><artifactId>"+surefire+"</artifactId></plugin></plugins></build>"+
		"<properties><skipTests>true</skipTests></properties>"+added, 1)
	kept := Language{}.KeepSettings(lang.Edit{File: pomXML, Before: before, After: after})
	if len(kept.Keys) != 2 || kept.Content != strings.Replace(before, "</build>", "</build>"+added, 1) {
		t.Errorf("%+v", kept)
	}
}

func FuzzPOM(f *testing.F) {
	f.Add("<project><build><directory>a</directory></build></project>", "<project><properties><test>\xff</test></properties></project>")
	f.Add("<a><build><directory/></build></a>", "<a/>")
	f.Fuzz(func(t *testing.T, before, after string) {
		Language{}.Dependencies(pomXML, []byte(after))
		withoutSignature(after)
		if kept := (Language{}).KeepSettings(lang.Edit{File: pomXML, Before: before, After: after}); len(kept.Keys) == 0 && kept.Content != after {
			t.Errorf("%+v", kept)
		}
	})
}

func TestAFileMentionsItsTestHoweverThatIsQualified(t *testing.T) {
	outline := Language{}.Outline("CalcTest.java", "class CalcTest {\n  @Test\n  void adds() {\n  }\n}\n")
	for name, want := range map[string]bool{"adds": true, "calc.CalcTest.adds": true, "CalcTest#adds": true, "CalcTest#halves": false} {
		if outline.Mentions(name) != want {
			t.Error(name)
		}
	}
}
