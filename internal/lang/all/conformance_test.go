package all_test

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/parsed"
)

// sample is a language's testdata/conformance.txtar: a small project, under lines of "fact: value" about it.
// A "dependency" is a line to add to the manifest, and "dependencies" a whole manifest that has one.
type sample struct {
	lang.Language
	facts map[string]string
	files files
}

func sampleOf(t testing.TB, language lang.Language) sample {
	folder := path.Base(reflect.TypeOf(language).PkgPath())
	archive, err := txtar.ParseFile("../" + folder + "/testdata/conformance.txtar")
	if err != nil {
		t.Fatal(err)
	}
	s := sample{Language: language, facts: map[string]string{}, files: files{}}
	for line := range strings.Lines(string(archive.Comment)) {
		fact, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		s.facts[fact] = value
	}
	for _, file := range archive.Files {
		s.files[file.Name] = string(file.Data)
	}
	return s
}

func (s sample) file(fact string) (name, text string) { return s.facts[fact], s.files[s.facts[fact]] }

func eachLanguage(t *testing.T, check func(*testing.T, sample)) {
	for _, language := range all.Languages.Known {
		t.Run(language.Name(), func(t *testing.T) { check(t, sampleOf(t, language)) })
	}
}

func TestEachLanguageFindsItsProjectAndNoOther(t *testing.T) {
	eachLanguage(t, func(t *testing.T, s sample) {
		project := s.files.detect(&lang.Tree{})
		if len(project.Projects) != 1 || !project.Projects[0].Owns(s.facts["tests"]) || project.TestCommand() == "" {
			t.Errorf("units: %+v", project.Projects)
		}
		if len(project.Probes) != 1 || project.Probes[0].Program != s.Toolchain().Version[0] {
			t.Errorf("toolchains: %q", project.Probes)
		}
		paths := lang.Paths{Set: all.Languages}
		if !paths.IsSource(s.facts["source"]) || !paths.IsTest(s.facts["tests"]) || !paths.IsManifest(s.facts["manifest"]) {
			t.Error("a file is sorted wrongly")
		}
		if paths.Of(s.facts["source"]) != s.Language || paths.OfManifest(s.facts["manifest"]) != s.Language {
			t.Error("a file is given to another language")
		}
	})
}

func TestEachLanguageLetsDependenciesChange(t *testing.T) {
	eachLanguage(t, func(t *testing.T, s sample) {
		name, before := s.file("manifest")
		after := cmp.Or(s.facts["dependencies"], before+s.facts["dependency"]+"\n")
		old, now := s.Dependencies(name, []byte(before)), s.Dependencies(name, []byte(strings.ReplaceAll(after, "\n", "\r\n")))
		if len(now) != len(old)+1 {
			t.Errorf("dependencies: %q, then %q", old, now)
		}
		kept := s.KeepSettings(lang.Edit{File: name, Before: before, After: after})
		if !maps.Equal(s.Dependencies(name, []byte(kept.Content)), now) || kept.Runner != "" {
			t.Errorf("kept: %+v", kept)
		}
	})
}

func TestEachLanguageLocatesTestsButNotInStringsOrComments(t *testing.T) {
	eachLanguage(t, func(t *testing.T, s sample) {
		name, clean := s.file("tests")
		for _, text := range []string{clean, "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n")} {
			outline := s.Outline(name, text)
			found := outline.Define([]string{s.facts["passes"]})
			if !outline.HoldsTests || !strings.Contains(found.Text, "the end") || strings.Contains(found.Text, s.facts["fails"]) {
				t.Errorf("the test is %q", found.Text)
			}
			if line := strings.Split(text, "\n")[max(found.Line, 1)-1]; !strings.Contains(line, s.facts["passes"]) {
				t.Errorf("the test is at %q", line)
			}
			for defined := range outline.Definitions {
				if strings.Contains(defined, "Quoted") || strings.Contains(defined, "Commented") {
					t.Errorf("%s is taken for a test", defined)
				}
			}
		}
	})
}

func TestEachLanguageBreaksCodeButNotComments(t *testing.T) {
	eachLanguage(t, func(t *testing.T, s sample) {
		name, text := s.file("source")
		for _, text := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")} {
			source := s.Dialect().Read(name, text, 0)
			mutated := mutatedVersions(source)
			if len(source.Functions) != 1 || source.Functions[0].Name == "" || len(source.WrongResults(0)) == 0 || len(mutated) < 4 {
				t.Fatalf("%+v gives %q", source.Functions, mutated)
			}
			for _, version := range mutated {
				if version == text || !strings.Contains(version, "n + n") {
					t.Errorf("a mutant gives:\n%s", version)
				}
			}
		}
	})
}

func mutatedVersions(source *alter.Source) (versions []string) {
	for _, mutant := range source.Mutants(func(int) bool { return true }) {
		source.Diff(mutant)
		versions = append(versions, source.Apply(mutant.Splices))
	}
	for i := range source.Functions {
		if ways := source.WrongResults(i); len(ways) > 0 {
			versions = append(versions, source.Apply(ways[0]))
		}
	}
	return versions
}

func probed(source *alter.Source) string {
	var probes []alter.Splice
	for i := range source.Statements {
		probes = append(probes, source.Probe(i)...)
	}
	return source.Apply(probes) + source.Commented(source.Text)
}

func TestAnUnknownLanguageIsNotTakenForAnother(t *testing.T) {
	const file, text = "calc.zig", "fn double(n) {\n  return n * 2;\n}\n"
	if all.Languages.Knows(file) || all.Languages.Of(file).Dialect().Read(file, text, 0) != nil {
		t.Error("it has mutants")
	}
}

func FuzzSource(f *testing.F) {
	for _, language := range all.Languages.Known {
		for _, text := range sampleOf(f, language).files {
			f.Add(text)
		}
	}
	archives, _ := filepath.Glob("../alter/testdata/*.txtar") // the pattern is sound
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			f.Fatal(err)
		}
		for _, file := range archive.Files {
			f.Add(string(file.Data))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		alterEveryWay(all.Languages.Of("a.tsx").Dialect().Read("a.tsx", text, 0))
		for _, language := range append(all.Languages.Known, all.Languages.Other) {
			file := "test_a_test" + append(language.Layout().Extensions, ".rb")[0]
			end := 0
			for _, token := range language.Tokens(file, text) {
				if token.Offset < end || token.End() > len(text) || text[token.Offset:token.End()] != token.Text {
					t.Fatalf("%s: %+v is out of place", language.Name(), token)
				}
				end = token.End()
			}
			if source := language.Dialect().Read(file, text, 0); source != nil {
				alterEveryWay(source)
			}
			edit := lang.Edit{File: file, After: text}
			language.Outline(file, text).MayDefine(text)
			language.Reach(edit)
			language.Functions(file, text)
			language.Imports(file, map[string][]byte{file: []byte(text)})
			all.Languages.NewMeddling(edit)
			all.Languages.Hook("conftest.py", text)
		}
	})
}

func alterEveryWay(source *alter.Source) {
	whole := parsed.Span{End: len(source.Tokens)}
	mutatedVersions(source)
	probed(source)
	var variants []alter.Variant
	for i, mutant := range source.Mutants(func(line int) bool { return line < 50 }) {
		variants = append(variants, alter.Variant{Mutant: mutant, Number: i + 1})
	}
	alter.Blame(source.Apply(source.Schema(variants[:min(len(variants), 20)])), []int{1, 2, 3})
	source.Apply(source.HideRunner(func(int) bool { return true }, alter.Hidden{Runner: true, Caller: true}))
	source.Rename([]string{"a"})
	source.DefinedAt(1)
	for _, expectation := range source.Test(whole).Expectations() {
		falsehood, _ := source.Test(whole).Falsify(expectation)
		source.Apply(falsehood.Splices)
	}
	examples := source.Test(whole).Examples()
	for _, statement := range source.Statements {
		source.Comparisons().IsTable(statement, examples)
		for _, example := range examples {
			source.Comparisons().SinglesOut(statement, example)
		}
	}
}
