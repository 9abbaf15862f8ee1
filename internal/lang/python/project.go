package python

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
)

// project is one folder's account of itself, in all the files that may give it.
type project struct {
	tree     *lang.Tree
	dir      string
	toml     manifest.Table
	cfg, tox manifest.INI
}

func readProject(tree *lang.Tree, dir string) project {
	return project{
		tree: tree, dir: dir, toml: manifest.Read(pyproject, tree.Read(dir, pyproject)),
		cfg: manifest.ReadINI(tree.Read(dir, setupCfg)), tox: manifest.ReadINI(tree.Read(dir, toxINI)),
	}
}

func (p project) has(name string) bool { return p.tree.Has(p.dir, name) }

// builds reports whether the project says how it is installed.
func (p project) builds() bool {
	for _, keys := range manifest.Chains("tool.poetry.package-mode", "tool.uv.package", "tool.pdm.distribution") {
		if declared, is := p.toml.Value(keys...).(bool); is {
			return declared
		}
	}
	if p.has(setupPy) || p.cfg.Text("metadata", "name") != "" {
		return true
	}
	declares := func(keys []string) bool { return p.toml.Value(keys...) != nil }
	named := slices.ContainsFunc(manifest.Chains("project.name", "tool.poetry.name"), declares)
	return named && slices.ContainsFunc(manifest.Chains("build-system", "tool.setuptools", "project.scripts", "project.dynamic"), declares)
}

// hasSrc is false of a src that is itself a package, whose modules would hide the standard library's if it were on the path.
func (p project) hasSrc() bool {
	inside := func(file string) bool {
		return path.Ext(file) == ".py" && pathset.Within(file, path.Join(p.dir, "src"))
	}
	return !p.has("src/__init__.py") && slices.ContainsFunc(p.tree.Files, inside)
}

// importRoots are the folders to import from, for a project that cannot be installed.
func (p project) importRoots() []string {
	switch {
	case p.builds() && p.tree.Config.Setup == "":
		return nil
	case p.hasSrc():
		return []string{".", "src"}
	}
	return []string{"."}
}

// runner is pytest, which runs unittest's tests too, unless the base never mentions it and has a runner of its own.
func (p project) runner() testcmd.Runner {
	base := readProject(p.tree.Judging(), p.dir)
	if !base.mentionsPytest() && p.tree.Planned != "pytest" {
		if words := base.unittestCommand(); words != nil {
			return unittest{Words: words, Roots: p.importRoots()}
		}
	}
	return pytest{Roots: p.importRoots()}.asInCI(p.tree.Judging(), p.dir)
}

func (p project) mentionsPytest() bool {
	return slices.ContainsFunc(p.tree.Files, func(file string) bool {
		name := path.Base(file)
		mentions := name == conftest || name == "pytest.ini" || path.Ext(file) != ".lock" && bytes.Contains(p.tree.Content[file], []byte("pytest"))
		return mentions && pathset.Within(file, p.dir) && (lang.IsAuxiliary(p.dir) || !lang.IsAuxiliary(path.Dir(file)))
	})
}

// unittestCommand returns what follows "python" in the project's own command, or nil.
func (p project) unittestCommand() []string {
	for _, line := range p.tox.Lines("testenv", "commands") {
		for _, words := range shell.Calls(placeholders.Replace(line)) {
			if own := unittestArguments(words); own != nil {
				return own
			}
		}
	}
	var own []string
	for _, file := range p.tree.Matching(func(file string) bool { return pathset.Within(file, p.dir) }) {
		if file = strings.TrimPrefix(file, p.dir+"/"); !lang.IsAuxiliary(path.Dir(file)) {
			own = append(own, file)
		}
	}
	site := slices.IndexFunc(own, func(file string) bool { return path.Base(file) == "manage.py" && !amongTests.Has(file) })
	switch {
	case p.has("manage.py"):
		return []string{"manage.py", "test", "--noinput"}
	case site >= 0 && !p.builds():
		// Django looks for tests where it is started, unless it is given a folder.
		return []string{own[site], "test", "--noinput", path.Dir(own[site])}
	case slices.ContainsFunc(own, discovered.Has) && !slices.ContainsFunc(own, collected.Has):
		return []string{"-m", "unittest"}
	}
	return nil
}

// placeholders are tox's substitutions that mean the same in every environment.
var placeholders = strings.NewReplacer("{toxinidir}", ".", "{tox_root}", ".", "{envpython}", "python", "{env_python}", "python", "{posargs}", "", "{posargs:", "", "}", "")

// unittestArguments finds unittest or Django's runner in a command, whatever measures or starts it.
func unittestArguments(words []string) []string {
	if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "{") }) {
		return nil
	}
	for i, word := range words {
		rest := slices.DeleteFunc(slices.Clone(words[i+1:]), func(word string) bool { return word == "-f" || word == "--failfast" })
		tests := len(rest) > 0 && rest[0] == "test"
		switch name := path.Base(word); {
		case word == "unittest" && i > 0 && words[i-1] == "-m":
			return append([]string{"-m", "unittest"}, rest...)
		case tests && (name == "django" || name == "django-admin"):
			return append([]string{"-m", "django"}, rest...)
		case tests && name == "manage.py", name == "runtests.py":
			return append([]string{word}, rest...)
		}
	}
	return nil
}
