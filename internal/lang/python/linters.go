package python

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
)

var _ lang.Declarer = Language{}

var declarations = pathset.Named(`^\.python-version$`, `(?:^|/)(?:\.?ruff\.toml|\.?mypy\.ini|setup\.cfg|tox\.ini|(?:uv|poetry|pdm)\.lock)$`)

// Declarations implements lang.Declarer.
func (Language) Declarations() pathset.Names { return declarations }

// LinterNames implements lang.Declarer.
func (Language) LinterNames() []string {
	return []string{"ruff", "ruff-format", "black", "flake8", "mypy"}
}

// checkedFolders are the outermost projects, or the root of a repository that has none.
func checkedFolders(tree *lang.Tree) []string {
	dirs := lang.Outermost(tree.OwnFolders(pyproject, "setup.py", "setup.cfg", "ruff.toml", ".ruff.toml", "mypy.ini"))
	if len(dirs) == 0 && len(tree.Matching(lang.OwnFiles(".py"))) > 0 {
		return []string{"."}
	}
	return dirs
}

// Programs implements lang.Declarer.
func (Language) Programs(tree *lang.Tree) (dirs []string) {
	for _, dir := range checkedFolders(tree) {
		dirs = append(dirs, path.Join(dir, ".venv/bin"))
	}
	return dirs
}

// checked is one project, as its checks see it.
type checked struct {
	tree *lang.Tree
	dir  string
	// tools is the table of that name in its pyproject.toml.
	tools manifest.Table
}

// Linters implements lang.Declarer.
func (Language) Linters(tree *lang.Tree) (linters []lint.Linter) {
	for _, dir := range checkedFolders(tree) {
		p := checked{tree: tree, dir: dir, tools: manifest.Read(pyproject, tree.Read(dir, pyproject)).Table("tool")}
		linters = slices.Concat(linters, p.ruff(), p.formatter(), p.flake8(), p.mypy())
	}
	return linters
}

func (p checked) ruffSettings() manifest.Table {
	for _, name := range []string{".ruff.toml", "ruff.toml"} {
		if p.tree.Has(p.dir, name) {
			return manifest.Read(name, p.tree.Read(p.dir, name))
		}
	}
	return p.tools.Table("ruff")
}

// hasSection reports whether one of the files that tools share has a part for one of them.
func (p checked) hasSection(name string) bool {
	return strings.Contains(string(p.tree.Read(p.dir, "setup.cfg"))+string(p.tree.Read(p.dir, "tox.ini")), "["+name+"]")
}

func (p checked) ruff() []lint.Linter {
	hook, hooked := p.tree.Hook("ruff", "ruff-check")
	given, run := p.tree.Runs("ruff", "check")
	_, action := p.tree.Runs("ruff-action")
	if !hooked && !run && !action && p.ruffSettings() == nil {
		return nil
	}
	arguments := slices.DeleteFunc(slices.Clone(hook.Args), func(word string) bool { return strings.Contains(word, "fix") })
	if run && !hooked {
		arguments = lint.Keep(given, []string{"--preview"}, "--select", "--ignore", "--extend-select", "--config", "--line-length", "--target-version")
	}
	c := lint.Linter{Name: "ruff", Command: strings.TrimSpace("ruff check " + shell.Quote(arguments...)), Read: readRuff, TakesFiles: true}
	c.Script = c.Command + ` --no-fix --force-exclude --output-format json "$@"`
	linters := p.with("ruff", hook, c)
	if paths, covers := p.paths(given), linters[0].Covers; len(paths) > 0 && !hooked {
		linters[0].Command += " " + shell.Quote(paths...)
		linters[0].Covers = func(file string) bool {
			return covers(file) && slices.ContainsFunc(paths, func(dir string) bool { return pathset.Within(file, path.Join(p.dir, dir)) })
		}
	}
	return linters
}

func (p checked) formatter() []lint.Linter {
	hook, hooked := p.tree.Hook("ruff-format")
	if _, run := p.tree.Runs("ruff", "format"); hooked || run || p.ruffSettings().Table("format") != nil {
		command := strings.TrimSpace("ruff format " + shell.Quote(slices.DeleteFunc(slices.Clone(hook.Args), onlyLooks)...))
		return p.with("ruff", hook, lint.Linter{Name: "ruff-format", Command: command + " --check", Script: command + ` --force-exclude "$@"`, Formats: true, TakesFiles: true})
	}
	hook, hooked = p.tree.Hook("black")
	if _, run := p.tree.Runs("black"); hooked || run || p.tools.Table("black") != nil {
		// Black heeds what its settings exclude only when it finds the files itself.
		command := strings.TrimSpace("black " + shell.Quote(slices.DeleteFunc(slices.Clone(hook.Args), onlyLooks)...))
		return p.with("black", hook, lint.Linter{Name: "black", Command: command + " --check .", Script: command + " --quiet .", Formats: true})
	}
	return nil
}

func onlyLooks(flag string) bool { return flag == "--check" || flag == "--diff" }

func (p checked) flake8() []lint.Linter {
	hook, hooked := p.tree.Hook("flake8")
	if _, run := p.tree.Runs("flake8"); !hooked && !run && !p.tree.Has(p.dir, ".flake8") && !p.hasSection("flake8") {
		return nil
	}
	if arguments, run := p.tree.Runs("flake8"); run && !hooked {
		hook.Args = slices.Concat(p.paths(arguments), lint.Keep(arguments, nil, "--select", "--ignore", "--extend-ignore", "--exclude", "--max-line-length", "--max-complexity", "--config"))
	}
	command := strings.TrimSpace("flake8 " + shell.Quote(hook.Args...))
	const ownCodeOnly = " --extend-exclude .venv"
	return p.with("flake8", hook, lint.Linter{Name: "flake8", Command: command, Script: command + " --format default" + ownCodeOnly, Shims: always("flake8", ownCodeOnly)})
}

// always is the shim that gives a program some flags.
func always(program, flags string) []testcmd.Shim {
	return []testcmd.Shim{{Program: program, Script: "exec " + program + flags + ` "$@"`}}
}

func (p checked) mypy() []lint.Linter {
	hook, hooked := p.tree.Hook("mypy")
	arguments, run := p.tree.Runs("mypy")
	if !hooked && !run && p.tools.Table("mypy") == nil && !p.tree.HasAny(p.dir, "mypy.ini", ".mypy.ini") && !p.hasSection("mypy") {
		return nil
	}
	if arguments = lint.Literal(arguments); hooked && !run {
		arguments = hook.Args
	}
	named := slices.ContainsFunc(arguments, func(word string) bool { return !strings.HasPrefix(word, "-") })
	if !named && !p.mypyNamesFiles() {
		arguments = append(slices.Clone(arguments), ".")
	}
	command := strings.TrimSpace("mypy " + shell.Quote(arguments...))
	const ownPackages = ` --python-executable "$(command -v python3)"`
	script := command + " --no-pretty --no-color-output" + ownPackages
	return p.with("mypy", hook, lint.Linter{Name: "mypy", Command: command, Script: script, Read: readMypy, Shims: always("mypy", ownPackages)})
}

// mypyNamesFiles reports whether its settings say what it is to check.
func (p checked) mypyNamesFiles() bool {
	keys := slices.Collect(maps.Keys(p.tools.Table("mypy")))
	for _, file := range []string{"mypy.ini", ".mypy.ini", "setup.cfg"} {
		_, section, _ := strings.Cut(string(p.tree.Read(p.dir, file)), "[mypy]")
		section, _, _ = strings.Cut(section, "\n[")
		for line := range strings.Lines(section) {
			key, _, _ := strings.Cut(line, "=")
			keys = append(keys, strings.TrimSpace(key))
		}
	}
	return slices.ContainsFunc(keys, func(key string) bool { return key == "files" || key == "packages" || key == "modules" })
}

// with gives a check its program: the project's own, or else the version that it pins, or else the host's, or else the latest.
func (p checked) with(program string, hook lang.CommitHook, c lint.Linter) []lint.Linter {
	own, selected := lang.OwnFiles(".py", ".pyi"), hook.Selects()
	c.Dir, c.Covers = p.dir, func(file string) bool { return own(file) && selected(file) }
	version := cmp.Or(hook.Version, p.pinned(program))
	wanted := program
	if version != "" {
		wanted += "==" + version
	}
	folder := "checks/" + program + "-" + cmp.Or(version, "latest")
	c.Programs = "xdg/" + folder + "/bin"
	home := `"$XDG_CACHE_HOME"/` + shell.Quote(folder)
	c.Install = fmt.Sprintf("python3 -m venv %[1]s/venv && %[1]s/venv/bin/python -m pip install --quiet -- %[2]s && mkdir -p %[1]s/bin && ln -sf ../venv/bin/%[3]s %[1]s/bin/",
		home, shell.Quote(append(slices.Clone(hook.Needs), wanted)...), program)
	if version != "" {
		c.Script = fmt.Sprintf("test -x .venv/bin/%[1]s || test -x %[2]s/bin/%[1]s || exit 127\n", program, home) + c.Script
	} else {
		c.Script = "command -v " + program + " >/dev/null || exit 127\n" + c.Script
	}
	return []lint.Linter{c}
}

// pinned returns the one version of a package that the project's lockfile or requirements allow, or "".
func (p checked) pinned(name string) string {
	for _, file := range []string{uvLock, "poetry.lock", "pdm.lock"} {
		packages, _ := manifest.Read(file, p.tree.Read(p.dir, file)).Value("package").([]any)
		for _, entry := range packages {
			if locked, _ := entry.(map[string]any); locked["name"] == name {
				return manifest.Table(locked).String("version")
			}
		}
	}
	for _, file := range p.tree.Matching(func(file string) bool { return layout.Manifests.Has(file) && pathset.Within(file, p.dir) }) {
		asked, _, _ := strings.Cut(Language{}.Dependencies(file, p.tree.Content[file])[name], ";")
		if version, exact := strings.CutPrefix(asked, "=="); exact && !strings.ContainsAny(version, "*/") {
			return strings.TrimSpace(version)
		}
	}
	return ""
}

func readRuff(output string) (findings []lint.Finding) {
	type diagnostic struct {
		Code, Message, Filename string
		Location                struct{ Row int }
	}
	for _, d := range slices.Concat(lint.JSONValues[[]diagnostic](output)...) {
		findings = append(findings, lint.Finding{Path: d.Filename, Line: d.Location.Row, Message: strings.TrimSpace(d.Code + " " + d.Message)})
	}
	return findings
}

// readMypy reads its lines, since only recent versions write JSON.
func readMypy(output string) []lint.Finding {
	return slices.DeleteFunc(lint.ReadLines(output), func(f lint.Finding) bool { return !strings.HasPrefix(f.Message, "error") })
}

// paths keeps the arguments that name some of the project's code, and not a flag's value.
func (p checked) paths(arguments []string) (paths []string) {
	for i, word := range arguments {
		holds := func(file string) bool { return path.Ext(file) == ".py" && pathset.Within(file, path.Join(p.dir, word)) }
		if word != "" && (i == 0 || !strings.HasSuffix(arguments[i-1], "exclude")) && slices.ContainsFunc(p.tree.Files, holds) {
			paths = append(paths, word)
		}
	}
	return paths
}
