package lang

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/shell"
)

const (
	// PreCommit names the check made of the hooks that are no language's own tool.
	PreCommit       = "pre-commit"
	preCommitConfig = ".pre-commit-config.yaml"
)

// CommitHook is one hook of pre-commit. That program fetches hooks with git, which the sandbox does not allow, so each is run by itself.
type CommitHook struct {
	ID, Entry, Language string
	Args, Stages, Types []string
	TypesOr             []string `json:"types_or"`
	Files, Exclude      string
	PassFilenames       *bool    `json:"pass_filenames"`
	Needs               []string `json:"additional_dependencies"`
	// Version is its repository's, if that is a release's.
	Version string `json:"-"`

	// outside is what the whole config excludes.
	outside string
}

// Hooks lists the hooks that run on each commit.
func (t *Tree) Hooks() (hooks []CommitHook) {
	var config struct {
		Exclude string
		Repos   []struct {
			Rev   string
			Hooks []CommitHook
		}
	}
	data, _ := json.Marshal(readYAML(t.Read(".", preCommitConfig))) // it was read from text
	_ = json.Unmarshal(data, &config)                               // a value of another type is left out, and the rest is read
	for _, repo := range config.Repos {
		for _, hook := range repo.Hooks {
			if version := strings.TrimPrefix(repo.Rev, "v"); release.MatchString(version) {
				hook.Version = version
			}
			hook.outside = config.Exclude
			if len(hook.Stages) == 0 || slices.Contains(hook.Stages, "commit") || slices.Contains(hook.Stages, PreCommit) {
				hooks = append(hooks, hook)
			}
		}
	}
	return hooks
}

var release = regexp.MustCompile(`^\d+(?:\.\d+)+$`)

// Hook returns the first hook that has one of some ids.
func (t *Tree) Hook(ids ...string) (CommitHook, bool) {
	for _, hook := range t.Hooks() {
		if slices.Contains(ids, hook.ID) {
			return hook, true
		}
	}
	return CommitHook{}, false
}

// Selects returns a filter for the files that the hook is given. A pattern that only Python reads selects nothing.
func (h CommitHook) Selects() func(file string) bool {
	var patterns []*regexp.Regexp
	for _, source := range []string{h.Files, cmp.Or(h.Exclude, "^$"), cmp.Or(h.outside, "^$")} {
		if rest, verbose := strings.CutPrefix(strings.TrimSpace(source), "(?x)"); verbose {
			source = terse(rest)
		}
		pattern, err := regexp.Compile(strings.TrimSpace(source))
		if err != nil {
			return func(string) bool { return false }
		}
		patterns = append(patterns, pattern)
	}
	return func(file string) bool {
		is := func(kind string) bool {
			return kind == "file" || kind == "text" || cmp.Or(typeExtensions[kind], "."+kind) == path.Ext(file)
		}
		typed := !slices.ContainsFunc(h.Types, func(kind string) bool { return !is(kind) }) && (len(h.TypesOr) == 0 || slices.ContainsFunc(h.TypesOr, is))
		return typed && patterns[0].MatchString(file) && !patterns[1].MatchString(file) && !patterns[2].MatchString(file)
	}
}

// typeExtensions has the types that are not named after their extension.
var typeExtensions = map[string]string{"python": ".py", "javascript": ".js", "rust": ".rs", "shell": ".sh", "markdown": ".md", "ruby": ".rb"}

// terse takes the comments and white space out of a verbose pattern.
func terse(pattern string) (short string) {
	for line := range strings.Lines(pattern) {
		line, _, _ = strings.Cut(line, "#")
		short += strings.Join(strings.Fields(line), "")
	}
	return short
}

// otherHooks returns the hooks that no language's linter stands for. Only the hooks that need nothing fetched can run.
func (t *Tree) otherHooks(found []lint.Linter) (linters []lint.Linter) {
	var fetched []string
	for _, hook := range t.Hooks() {
		taken := slices.ContainsFunc(found, func(c lint.Linter) bool {
			return c.Name == cmp.Or(hookChecks[hook.ID], hook.ID) || hook.Entry != "" && c.IsRunBy(hook.Entry)
		})
		local := hook.Entry != "" && slices.Contains([]string{"system", "script", "unsupported", "unsupported_script"}, hook.Language)
		switch {
		case taken:
		case local:
			linters = append(linters, hook.linter())
		default:
			fetched = append(fetched, hook.ID)
		}
	}
	if len(fetched) > 0 {
		linters = append(linters, lint.Linter{Name: PreCommit, Dir: ".", Command: "pre-commit run " + strings.Join(fetched, ", "), Why: "these hooks come from other git repositories"})
	}
	return linters
}

// hookChecks names the check for each well-known hook whose id differs from it.
var hookChecks = map[string]string{
	"ruff-check": "ruff", "go-fmt": "gofmt", "go-vet-mod": "go-vet", "golangci-lint-full": "golangci-lint", "fmt": "cargo-fmt", "cargo-clippy": "clippy",
}

func (h CommitHook) linter() lint.Linter {
	command := strings.TrimSpace(h.Entry + " " + shell.Quote(h.Args...))
	if strings.HasSuffix(h.Language, "script") && !strings.HasPrefix(command, ".") {
		command = "./" + command
	}
	c := lint.Linter{Name: PreCommit, Dir: ".", Command: command, Script: command, Covers: h.Selects(), TakesFiles: h.PassFilenames == nil || *h.PassFilenames}
	c.Formats = strings.Contains(h.ID, "fmt") || strings.Contains(h.ID, "format")
	if c.TakesFiles {
		c.Script += ` "$@"`
	}
	return c
}
