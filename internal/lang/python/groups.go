package python

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/syntax"
)

// purpose is what a group of requirements is for, as far as its name tells.
type purpose int

const (
	forOther purpose = iota
	forRunning
	forDevelopment
	forTests
	// forPublishing covers docs, packaging and benchmarks, which no test needs.
	forPublishing
)

var purposes = map[purpose]string{
	forRunning:     "base common main core prod production runtime install",
	forDevelopment: "dev devel develop development local default",
	forTests:       "test tests testing pytest unittest",
	forPublishing:  "doc docs documentation sphinx rtd readthedocs mkdocs build packaging package release publish deploy dist bench benchmark benchmarks",
}

var notLetters = regexp.MustCompile(`[^a-z0-9]+`)

// purposeOf takes a name with a further word, such as tests-oldest, for a variant that only some runs use.
func purposeOf(name string) purpose {
	words := strings.Fields(notLetters.ReplaceAllString(strings.ToLower(name), " "))
	words = slices.DeleteFunc(words, func(word string) bool { return word == "requirements" || word == "hatch" })
	means := func(p purpose) func(string) bool {
		return func(word string) bool { return slices.Contains(strings.Fields(purposes[p]), word) }
	}
	switch {
	case len(words) == 0:
		return forRunning
	case slices.ContainsFunc(words, means(forPublishing)):
		return forPublishing
	}
	for p := range purposes {
		if len(words) == 1 && means(p)(words[0]) {
			return p
		}
	}
	return forOther
}

// publishingTools are the packages that a group for development has for the sake of docs and releases.
var publishingTools = regexp.MustCompile(`(?i)^(?:.*sphinx.*|.*mkdocs.*|furo|myst[-_]parser|pdoc3?|twine|build|towncrier|bump2?version|` +
	`bump-my-version|check-manifest|cibuildwheel|pyinstaller|python-semantic-release|tox(?:-.*)?|nox|pre[-_]commit(?:-uv)?)$`)

func nameOf(entry string) string {
	if m := requirement.FindStringSubmatch(entry); m != nil {
		return m[1]
	}
	return ""
}

// group is a named list of requirements.
type group struct {
	name    string
	entries []string
	// file is set for a requirements file, which pip reads for itself.
	file string
	// extra is set for a group that pip installs with the project.
	extra bool
}

func (p project) groups() []group {
	groups := slices.Concat(p.requirementsFiles(), p.tomlGroups(), p.poetryGroups(), p.setupGroups())
	groups = append(groups, group{entries: slices.Concat(p.toml.Strings("project", "dependencies"), p.cfg.Lines("options", "install_requires"))})
	return append(groups, group{name: "test", entries: p.cfg.Lines("options", "tests_require")})
}

func (p project) requirementsFiles() []group {
	var groups []group
	for _, file := range p.tree.Matching(requirements.Has) {
		own := strings.TrimPrefix(file, p.dir+"/")
		name, home := strings.TrimSuffix(path.Base(own), ".txt"), path.Dir(own)
		switch {
		case p.dir != "." && own == file:
			continue
		case purposeOf(home) == forTests && purposeOf(name) == forRunning:
			name = home
		case home != "." && home != "requirements":
			continue
		}
		groups = append(groups, group{name: name, file: own, entries: p.listedIn(own, 0)})
	}
	return groups
}

// maxNesting ends a cycle of files or groups that include each other.
const maxNesting = 5

// listedIn returns a requirements file's lines, with the lines of the files that it includes for anything but publishing.
func (p project) listedIn(file string, depth int) []string {
	var entries []string
	text := strings.NewReplacer("\uFEFF", "", "\\\r\n", " ", "\\\n", " ").Replace(string(p.tree.Read(p.dir, file)))
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(" "+line, " #")
		line, _, _ = strings.Cut(line, " --hash")
		line = strings.TrimSpace(line)
		included, includes := strings.CutPrefix(strings.Replace(line, "--requirement", "-r", 1), "-r")
		included = path.Join(path.Dir(file), strings.Trim(included, " ="))
		switch {
		case includes && purposeOf(strings.TrimSuffix(included, ".txt")) == forPublishing:
			entries = append(entries, leftOut)
		case includes && depth < maxNesting:
			entries = append(entries, p.listedIn(included, depth+1)...)
		case line != "" && !includes:
			entries = append(entries, line)
		}
	}
	return entries
}

// leftOut stands in a file's entries for an included file that is not wanted.
const leftOut = "sphinx"

func (p project) tomlGroups() []group {
	var groups []group
	add := func(table manifest.Table, read func(name string) group) {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			groups = append(groups, read(name))
		}
	}
	extras, pdm := p.toml.Table("project", "optional-dependencies"), p.toml.Table("tool", "pdm", "dev-dependencies")
	add(extras, func(name string) group { return group{name: name, entries: extras.Strings(name), extra: true} })
	add(pdm, func(name string) group { return group{name: name, entries: pdm.Strings(name)} })
	add(p.toml.Table("dependency-groups"), func(name string) group { return group{name: name, entries: p.dependencyGroup(name, 0)} })
	for _, envs := range []manifest.Table{p.toml.Table("tool", "hatch", "envs"), manifest.Read(hatchTOML, p.tree.Read(p.dir, hatchTOML)).Table("envs")} {
		add(envs, func(name string) group {
			entries := slices.Concat(envs.Strings(name, "dependencies"), envs.Strings(name, "extra-dependencies"))
			for _, feature := range envs.Strings(name, "features") {
				entries = append(entries, extras.Strings(feature)...)
			}
			// Only Hatch can fill its placeholders in.
			return group{name: name, entries: slices.DeleteFunc(entries, func(entry string) bool { return strings.Contains(entry, "{") })}
		})
	}
	return append(groups, group{name: "dev", entries: p.toml.Strings("tool", "uv", "dev-dependencies")})
}

func (p project) dependencyGroup(name string, depth int) []string {
	entries := p.toml.Strings("dependency-groups", name)
	items, _ := p.toml.Value("dependency-groups", name).([]any)
	for _, item := range items {
		table, _ := item.(map[string]any)
		if included := manifest.Table(table).String("include-group"); included != "" && purposeOf(included) != forPublishing && depth < maxNesting {
			entries = append(entries, p.dependencyGroup(included, depth+1)...)
		}
	}
	return entries
}

// setupGroups reads the lists that setup.cfg and setup.py write out. An extra that setup.py computes is left to pip.
func (p project) setupGroups() []group {
	var groups []group
	for _, name := range p.cfg.Keys("options.extras_require") {
		groups = append(groups, group{name: name, entries: p.cfg.Lines("options.extras_require", name), extra: true})
	}
	tokens := Language{}.Tokens(setupPy, string(p.tree.Read(p.dir, setupPy))).Code()
	for i, token := range tokens {
		switch {
		case tokens.Is(i, "tests_require") && tokens.Is(i+1, "="):
			groups = append(groups, group{name: "test", entries: listAt(tokens, i+2)})
		case token.Kind == syntax.String && tokens.Is(i+1, ":", "]") && slices.Contains([]purpose{forTests, forDevelopment}, purposeOf(token.Value())):
			groups = append(groups, group{name: token.Value(), entries: listAt(tokens, i+2), extra: tokens.Is(i+1, ":") || tokens.Is(i+2, "=")})
		}
	}
	return groups
}

// listAt returns the strings of a list that holds nothing else, or nil.
func listAt(tokens syntax.Tokens, start int) []string {
	if !tokens.Is(start, "[") {
		return nil
	}
	var entries []string
	for i := start + 1; tokens.IsKind(i, syntax.String) || tokens.Is(i, ",", "]"); i++ {
		if tokens.Is(i, "]") && !tokens.Is(i+1, "+") {
			return entries
		}
		if tokens.IsKind(i, syntax.String) {
			entries = append(entries, tokens[i].Value())
		}
	}
	return nil
}

// toxGroups are what tox installs in every environment, which is for tests whatever it is called.
func (p project) toxGroups() []group {
	const section = "testenv"
	unconditional := func(key string) []string {
		return slices.DeleteFunc(p.tox.Lines(section, key), func(line string) bool { return conditional.MatchString(line) })
	}
	own := group{name: "test"}
	for _, line := range unconditional("deps") {
		if file, includes := strings.CutPrefix(placeholders.Replace(line), "-r"); includes {
			own.entries = append(own.entries, p.listedIn(path.Clean(strings.TrimSpace(file)), 0)...)
		} else if nameOf(line) != "" && !strings.Contains(line, "{") {
			own.entries = append(own.entries, line)
		}
	}
	for _, name := range unconditional("dependency_groups") {
		own.entries = append(own.entries, p.dependencyGroup(name, 0)...)
	}
	groups := []group{own}
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(unconditional("extras"), " "), ",", " ")) {
		groups = append(groups, group{name: name, extra: true})
	}
	// A library for Django lists it once for each version, and so under no line of the above.
	if strings.Contains(strings.ToLower(p.tox.Text(section, "deps")), ": django") {
		groups[0].entries = append(groups[0].entries, "django")
	}
	return groups
}

// conditional matches a line that tox takes only in some environments.
var conditional = regexp.MustCompile(`^[\w!{},.-]+\s*:\s`)
