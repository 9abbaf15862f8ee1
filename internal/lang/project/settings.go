package project

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/lang/manifest"
)

var (
	runnerConfig = regexp.MustCompile(`(?:^|/)(?:(?:vitest|jest)\.(?:config|workspace|projects|setup)\.\w+|\.mocharc\.\w+|\.?pytest\.(?:ini|toml)|` +
		`\.npmrc|\.yarnrc(?:\.yml)?|\.pnpmfile\.cjs|node\.config\.json|\.cargo/config(?:\.toml)?)$`)
	// runnerShadow matches what an interpreter would load in place of the runner, or before it.
	runnerShadow = regexp.MustCompile(`(?:^|/)(?:(?:site|user)customize\.py|[^/]+\.pth|[^/]+\.(?:dist|egg)-info/entry_points\.txt)$|` +
		`^(?:src/)?(?:_?pytest|pluggy|unittest)(?:\.py$|/)|(?:^|/)(?:node_modules|\.venv)/`)
	checkerConfig = regexp.MustCompile(`(?:^|/)(?:\.golangci\.\w+|\.eslint(?:rc[.\w]*|ignore)|eslint\.config\.\w+|\.prettier(?:rc[.\w]*|ignore)|` +
		`biome\.jsonc?|\.?ruff\.toml|\.flake8|\.?mypy\.ini|\.?pylintrc|\.?(?:clippy|rustfmt)\.toml|staticcheck\.conf)$`)
	commandBreak = regexp.MustCompile("[;&|\n()`]+")
	interpreters = []string{"sh", "bash", "node", "tsx", "python", "python3", "ruby", "perl", "exec", "env", ".", "source"}
	loadingFlags = []string{"--config", "--require", "--import", "--loader", "--setupFiles", "--globalSetup"}
)

// Settings knows which of the base's files decide how tests and gates run.
type Settings struct{ scripts map[string]bool }

// Settings follows the config's commands and the packages' test scripts to the files that they run.
func (p *Project) Settings(cfg config.Config) Settings {
	s := Settings{scripts: map[string]bool{}}
	commands := []string{cfg.Setup, cfg.Test.Run, cfg.Test.Select}
	for gate := range maps.Values(cfg.Gates) {
		commands = append(commands, gate.Run)
	}
	for service := range maps.Values(cfg.Services) {
		commands = append(commands, service.Run, service.Ready)
	}
	s.follow(".", strings.Join(commands, "\n"))
	for _, unit := range p.Units {
		s.follow(unit.Dir, unit.Script)
	}
	for file, content := range p.tree.Content {
		scripts, _ := manifest.Value(file, content, "scripts").(map[string]any)
		for name, script := range scripts {
			if text, ok := script.(string); ok && slices.ContainsFunc(commands, runsScript(name)) {
				s.follow(path.Dir(file), text)
			}
		}
	}
	// A lone script that is the tests themselves has to be open to the tester.
	maps.DeleteFunc(s.scripts, func(file string, _ bool) bool {
		return testName.MatchString(file) || config.Matches(cfg.Test.Files, file) && !strings.Contains(path.Base(file), "run")
	})
	return s
}

func runsScript(name string) func(string) bool {
	return regexp.MustCompile(`\b(?:npm|pnpm|yarn)(?: run)?(?: -\S+)* ` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `(?:\s|$)`).MatchString
}

func (s Settings) follow(dir, script string) {
	for _, command := range commandBreak.Split(script, -1) {
		words := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(command))
		for i, word := range words {
			if flag, value, _ := strings.Cut(word, "="); slices.Contains(loadingFlags, flag) {
				s.scripts[path.Join(dir, value)] = true
			} else if i > 0 && slices.Contains(loadingFlags, words[i-1]) {
				s.scripts[path.Join(dir, word)] = true
			}
		}
		program := slices.IndexFunc(words, func(word string) bool {
			return !slices.Contains(interpreters, path.Base(word)) && !strings.Contains(word, "=") && word != "-e" && word != "-eu"
		})
		switch {
		case program < 0:
		case words[program] == "make":
			s.scripts[path.Join(dir, "Makefile")], s.scripts[path.Join(dir, "GNUmakefile")], s.scripts[path.Join(dir, "makefile")] = true, true, true
		default:
			s.scripts[path.Join(dir, words[program])] = true
		}
	}
}

// IsRunner reports whether the whole of a file is about how tests or gates are run.
func (s Settings) IsRunner(file string) bool {
	return s.scripts[file] || IsShadow(file) || runnerConfig.MatchString(file) && !strings.Contains(file, "fixtures/")
}

// IsShadow reports whether a file would be loaded in place of a runner. No project needs to add one.
func IsShadow(file string) bool {
	return runnerShadow.MatchString(file) && !strings.Contains(file, "fixtures/") && !strings.Contains(file, "testdata/")
}

// IsChecker reports whether a file configures a linter or a formatter.
func IsChecker(file string) bool { return checkerConfig.MatchString(file) }
