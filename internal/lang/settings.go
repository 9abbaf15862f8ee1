package lang

import (
	"maps"
	"path"
	"slices"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/lang/shell"
)

var (
	interpreters = []string{"sh", "bash", "node", "tsx", "python", "python3", "ruby", "perl", "exec", "env", ".", "source"}
	loadingFlags = []string{"--config", "--require", "--import", "--loader", "--setupFiles", "--globalSetup"}
	makefiles    = []string{"Makefile", "GNUmakefile", "makefile"}
)

// Commands lists the shell code in a config.
func Commands(cfg config.Config) []string {
	commands := []string{cfg.Setup, cfg.Test.Run, cfg.Test.Select}
	for gate := range maps.Values(cfg.Gates) {
		commands = append(commands, gate.Run)
	}
	for service := range maps.Values(cfg.Services) {
		commands = append(commands, service.Run, service.Ready)
	}
	return commands
}

// RunnerFiles knows which of the base's files decide how tests and gates run.
type RunnerFiles struct {
	languages Set
	scripts   map[string]bool
}

// RunnerFiles follows the config's commands and the projects' test scripts to the files that they run.
func (p *Repository) RunnerFiles() RunnerFiles {
	cfg := p.Tree.Config
	r := RunnerFiles{languages: p.Tree.languages, scripts: map[string]bool{}}
	for _, command := range Commands(cfg) {
		r.follow(Script{".", command})
	}
	for _, unit := range p.Projects {
		r.follow(Script{unit.Dir, unit.Runner.Command()})
	}
	for _, script := range p.scripts {
		r.follow(script)
	}
	// A lone script that is the tests themselves has to be open to the tester.
	maps.DeleteFunc(r.scripts, func(file string, _ bool) bool {
		listed := config.Matches(cfg.Test.Files, file) && !strings.Contains(path.Base(file), "run")
		return listed || r.languages.IsNamedAsTest(file)
	})
	return r
}

func (r RunnerFiles) follow(script Script) {
	for _, words := range shell.Calls(script.Text) {
		for _, file := range filesRunBy(words) {
			r.scripts[path.Join(script.Dir, file)] = true
		}
	}
}

func filesRunBy(words []string) []string {
	var files []string
	for i, word := range words {
		flag, value, _ := strings.Cut(word, "=")
		if slices.Contains(loadingFlags, flag) {
			files = append(files, value)
		} else if i > 0 && slices.Contains(loadingFlags, words[i-1]) {
			files = append(files, word)
		}
	}
	program := slices.IndexFunc(words, func(word string) bool {
		return !slices.Contains(interpreters, path.Base(word)) && !strings.Contains(word, "=") && word != "-e" && word != "-eu"
	})
	switch {
	case program < 0:
		return files
	case words[program] == "make":
		return append(files, makefiles...)
	}
	return append(files, words[program])
}

// Has reports whether the whole of a file is about how tests or gates are run.
func (r RunnerFiles) Has(file string) bool {
	named := r.languages.any(func(l *Layout) bool { return l.RunnerSettings.Has(file) })
	return r.scripts[file] || r.languages.IsShadow(file) || named && !strings.Contains(file, "fixtures/")
}

// Governs returns the folder whose tests a file of settings applies to. A hidden folder of settings serves its parent.
func Governs(file string) string {
	dir := path.Dir(file)
	if strings.HasPrefix(path.Base(dir), ".") {
		return path.Dir(dir)
	}
	return dir
}
