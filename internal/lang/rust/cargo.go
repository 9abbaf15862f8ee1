package rust

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testcmd"
)

const (
	cargoTest = "cargo test --offline --no-fail-fast --color=never"
	doctest   = "doctest"
)

// cargo is cargo test in one package.
type cargo struct {
	// Programs names the test programs that can be selected, by their first files.
	Programs map[string]string
	// Library is set when the package has a library whose tests run.
	Library bool
	// Examples is set when that library's doctests run.
	Examples bool
	// Features are the flags with which the project's CI chooses features.
	Features string
}

func (c cargo) Command() string { return "cargo test" + c.Features }

func (c cargo) Prepare(selection testcmd.Selection, site testcmd.Site) testcmd.Job {
	s := &stream{modules: map[string]map[string]bool{}, site: site, index: map[string]int{}, failing: -1, files: map[string]bool{}, lines: map[int]int{}}
	for _, file := range site.Files {
		s.files[file] = true
	}
	slow := &slowTests{}
	return testcmd.Job{Script: c.script(selection, site), Watch: slow.watching(s.line), Running: slow.running, Read: s.finish}
}

func (c cargo) script(selection testcmd.Selection, site testcmd.Site) string {
	var targets, documented []string
	cargoTest := cargoTest + c.Features
	defined := map[string]bool{}
	for _, file := range selection.Files {
		text, _ := site.Read(file) // one that is absent defines nothing
		outline := Language{}.Outline(file, string(text))
		for name := range outline.Definitions {
			defined[name] = true
		}
		own := c.targetsOf(file, site.Dir)
		if own == "" {
			return cargoTest
		}
		targets = append(targets, own)
		if c.Examples && outline.Examples != "" && pathset.Within(file, path.Join(site.Dir, "src")) {
			documented = append(documented, path.Base(file))
		}
	}
	slices.Sort(targets)
	script := strings.Join(append([]string{cargoTest}, slices.Compact(targets)...), " ")
	if functions := functionsOf(selection.Names, defined); len(functions) > 0 {
		return script + " -- " + shell.Quote(functions...)
	}
	if len(documented) > 0 {
		// Cargo runs doctests only by themselves.
		return script + "\nstatus=$?\n" + cargoTest + " --doc -- " + shell.Quote(documented...) + " && exit $status"
	}
	return script
}

// targetsOf returns the flags for the programs that a file's tests are built into, or "" if that is not known.
func (c cargo) targetsOf(file, dir string) string {
	name := cmp.Or(c.Programs[file], c.Programs[path.Join(path.Dir(file), "main.rs")])
	switch {
	case name != "":
		return "--test " + shell.Quote(name)
	case !pathset.Within(file, path.Join(dir, "src")):
		return ""
	case c.Library:
		return "--lib --bins"
	}
	return "--bins"
}

// functionsOf returns the function of each named test, or nil if a test has no function, as a doctest or a macro's test.
func functionsOf(names []string, defined map[string]bool) []string {
	var functions []string
	for _, name := range names {
		words := strings.FieldsFunc(name, syntax.IsNotWordPart)
		if len(words) == 0 || !defined[words[len(words)-1]] || slices.Contains(words, doctest) {
			return nil
		}
		functions = append(functions, words[len(words)-1])
	}
	slices.Sort(functions)
	return slices.Compact(functions)
}
