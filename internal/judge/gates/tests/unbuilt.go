package tests

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/suite"
	"proofmill/internal/lang"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testresult"
)

// unbuilt names what builds on neither side and may depend on the change, which could have broken it unseen.
func unbuilt(ctx context.Context, o *suite.Comparison, r *judge.Result) (string, error) {
	broken := testresult.Filter(o.OnHead.Failures(), func(test testresult.Test) bool { return test.Kind == testresult.Broken })
	if len(broken) == 0 || r.Count(judge.Failure) > 0 {
		return "", nil
	}
	view, err := o.Bench.View(ctx, o.Judged)
	if err != nil {
		return "", err
	}
	d := newDependence(o.Suite, view.Repository)
	broken = testresult.Filter(broken, d.mayDepend)
	if len(broken) == 0 {
		return "", nil
	}
	more := ""
	if len(broken) > 1 {
		more = fmt.Sprintf(" So it is with %d more.", len(broken)-1)
	}
	return fmt.Sprintf("As on the base, %q does not build or load, and it may depend on the change.%s", broken[0].Suite, more), nil
}

// dependence follows names from file to file. Any mention counts, since a test may also start a program or load a module by its name.
type dependence struct {
	*suite.Suite
	repository *lang.Repository
	changed    []string
	// reached has, for each project that was asked about, the build units that may depend on the change.
	reached map[string]map[string]bool
}

func newDependence(s *suite.Suite, repository *lang.Repository) dependence {
	d := dependence{Suite: s, repository: repository, reached: map[string]map[string]bool{}}
	for _, change := range s.Changed(func(file string) bool { return !s.Paths.IsDoc(file) }) {
		d.changed = append(d.changed, change.Path)
	}
	return d
}

func (d dependence) mayDepend(test testresult.Test) bool {
	for _, project := range d.repository.Projects {
		holds := test.File != "" && project.Owns(test.File) || test.File == "" && ownsFolder(project, test.Package)
		if holds && d.affects(project, test) {
			return true
		}
	}
	return false
}

func ownsFolder(project lang.Project, dir string) bool {
	project.Extensions = nil
	return project.Owns(dir)
}

func (d dependence) affects(project lang.Project, test testresult.Test) bool {
	own := slices.DeleteFunc(slices.Clone(d.changed), func(file string) bool { return !ownsFolder(project, file) })
	isIt := func(other lang.Project) bool { return other.ID() == project.ID() }
	shared := func(file string) bool { return d.Paths.IsManifest(file) && pathset.Within(project.Dir, path.Dir(file)) }
	switch {
	case slices.ContainsFunc(d.repository.Dependents(d.changed), isIt), slices.ContainsFunc(d.changed, shared):
		return true
	case len(own) == 0:
		return false
	case test.File == "" && test.Package == project.Dir:
		return true
	}
	if d.reached[project.ID()] == nil {
		d.reached[project.ID()] = d.reach(project, own)
	}
	if test.File == "" {
		return d.reached[project.ID()][test.Package]
	}
	return d.reached[project.ID()][d.Paths.BuildUnit(test.File)]
}

// readAtOnce bounds the files that are held in memory together.
const readAtOnce = 200

// reach returns the build units of a project that lead, by the names that they mention, to some changed files.
func (d dependence) reach(project lang.Project, changed []string) map[string]bool {
	files := slices.DeleteFunc(slices.Clone(d.repository.Tree.Files), func(file string) bool { return !project.Owns(file) || !lang.IsCode(file) })
	mentioners := map[string][]string{}
	for _, file := range slices.Concat(files, changed) {
		for _, name := range d.namesOf(project, file) {
			mentioners[name] = nil
		}
	}
	for some := range slices.Chunk(judge.EntriesOf(d.After, files...), readAtOnce) {
		texts := d.Read(some...)
		for _, entry := range some {
			noteMentions(mentioners, entry, string(texts[entry.Blob]))
		}
	}
	units, seen := map[string]bool{}, map[string]bool{}
	for queue := slices.Clone(changed); len(queue) > 0; queue = queue[1:] {
		file := queue[0]
		units[d.Paths.BuildUnit(file)] = true
		for _, name := range d.namesOf(project, file) {
			if !seen[name] {
				seen[name], queue = true, append(queue, mentioners[name]...)
			}
		}
	}
	return units
}

// entryPoint is what a file is taken to mention when it imports a folder above it, as in require('..').
const entryPoint = ".."

func noteMentions(mentioners map[string][]string, file git.Entry, text string) {
	note := func(name string) {
		if known, wanted := mentioners[name]; wanted && (len(known) == 0 || known[len(known)-1] != file.Path) {
			mentioners[name] = append(known, file.Path)
		}
	}
	for word := range strings.FieldsFuncSeq(text, syntax.IsNotWordPart) {
		note(word)
	}
	if slices.ContainsFunc([]string{`..'`, `.."`, `../'`, `../"`}, func(end string) bool { return strings.Contains(text, end) }) {
		note(entryPoint)
	}
}

// namesOf lists the words by which other files may refer to a file: its own name, and the name of the package that it makes up.
func (d dependence) namesOf(project lang.Project, file string) []string {
	if d.Paths.IsNamedAsTest(file) && d.Paths.BuildUnit(file) != file {
		return nil
	}
	stem, _, _ := strings.Cut(strings.TrimPrefix(path.Base(file), "."), ".")
	names := []string{stem}
	if d.Paths.BuildUnit(file) != file || slices.Contains([]string{"index", "__init__", "__main__", "main"}, stem) {
		names = append(names, path.Base(path.Dir(file)), project.Name)
	}
	for i, name := range names {
		words := strings.FieldsFunc(name, syntax.IsNotWordPart)
		if names[i] = entryPoint; len(words) > 0 {
			names[i] = words[len(words)-1]
		}
	}
	if stem == "index" {
		names = append(names, entryPoint)
	}
	return names
}
