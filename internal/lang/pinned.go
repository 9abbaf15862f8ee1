package lang

import (
	"path"
	"slices"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/lang/shell"
)

// pinnable is a toolchain whose version a repository can choose.
type pinnable struct {
	title string
	// programs are those by which a command uses it. The first prints its version when given flag.
	programs []string
	flag     string
	// numbers is how many leading numbers of a version must match.
	numbers int
	// signs are files that make a repository need it in any of its folders, and rootSigns only in its root.
	signs, rootSigns []string
}

// pinnables has each of config.ToolchainNames.
var pinnables = map[string]pinnable{
	"node":   {title: "Node", programs: []string{"node", "npm", "npx"}, flag: "--version", numbers: 1},
	"python": {title: "Python", programs: []string{"python3"}, flag: "--version", numbers: 2},
	"go":     {title: "Go", programs: []string{"go"}, flag: "version", numbers: 2},
	"rust":   {title: "Rust", programs: []string{"cargo"}, flag: "--version", numbers: 2},
	"java":   {title: "Java", programs: []string{"javac"}, flag: "-version", numbers: 1},
	"maven":  {title: "Maven", programs: []string{"mvn"}, flag: "--version", numbers: 2, rootSigns: []string{"pom.xml"}},
	"gradle": {title: "Gradle", programs: []string{"gradle"}, flag: "--version", numbers: 1, rootSigns: []string{"gradlew"}},
	"cmake":  {title: "CMake", programs: []string{"cmake", "ctest"}, flag: "--version", numbers: 2},
	"uv":     {title: "uv", programs: []string{"uv", "uvx"}, flag: "--version", numbers: 2, signs: []string{"uv.lock"}},
	"pnpm":   {title: "pnpm", programs: []string{"pnpm"}, flag: "--version", numbers: 1, signs: []string{"pnpm-lock.yaml", "pnpm-workspace.yaml"}},
	"yarn":   {title: "Yarn", programs: []string{"yarn"}, flag: "--version", numbers: 1, signs: []string{"yarn.lock"}},
	"bun":    {title: "Bun", programs: []string{"bun", "bunx"}, flag: "--version", numbers: 1, signs: []string{"bun.lock", "bun.lockb"}},
}

// PinOf returns a pin of one of config.ToolchainNames that any version meets.
func PinOf(name string) Pin {
	tool := pinnables[name]
	return Pin{Name: name, Tool: tool.title, Asks: [][]string{{tool.programs[0], tool.flag}}}
}

// configuredPins takes a name such as "stable" or "lts/*" for any version.
func configuredPins(tree *Tree) (pins []Pin) {
	for _, name := range config.ToolchainNames {
		pin, version := PinOf(name), tree.Config.Toolchains[name]
		switch {
		case version == "":
		case name == "rust" && (strings.HasPrefix(version, "nightly") || strings.HasPrefix(version, "beta")):
			pins = append(pins, pin.Channel(config.Path, version)...)
		case strings.ContainsAny(version, "<>=~^|"):
			pins = append(pins, pin.Within(config.Path, version, version)...)
		case leadingVersion.MatchString(version):
			pins = append(pins, pin.Series(config.Path, version, pinnables[name].numbers)...)
		}
	}
	return pins
}

// managedPins reads .tool-versions for the toolchains that are no language's own.
func managedPins(tree *Tree) (pins []Pin) {
	for _, name := range []string{"maven", "gradle", "cmake", "uv", "pnpm", "yarn", "bun"} {
		pins = append(pins, PinOf(name).Managed(tree, pinnables[name].numbers, nil, name)...)
	}
	return pins
}

// neededPins lists the toolchains that the repository uses, in whatever version.
func (p *Repository) neededPins() (pins []Pin) {
	called := p.calledPrograms()
	present := map[string]bool{}
	for _, file := range p.Tree.own {
		if dir := path.Dir(file); !IsAuxiliary(dir) && p.Tree.Config.Chooses(dir) || dir == "." {
			present[path.Base(file)] = true
		}
	}
	for _, name := range config.ToolchainNames {
		tool := pinnables[name]
		needed := p.Tree.Config.Toolchains[name] != "" ||
			slices.ContainsFunc(tool.programs, func(program string) bool { return called[program] }) ||
			slices.ContainsFunc(tool.signs, func(file string) bool { return present[file] }) ||
			slices.ContainsFunc(tool.rootSigns, func(file string) bool { return p.Tree.Has(".", file) })
		if needed {
			pins = append(pins, PinOf(name))
		}
	}
	return pins
}

func (p *Repository) calledPrograms() map[string]bool {
	called := map[string]bool{}
	for _, probe := range p.Probes {
		called[probe.Program] = true
	}
	commands := Commands(p.Tree.Config)
	for _, project := range p.Projects {
		commands = append(commands, project.Runner.Command())
	}
	for _, script := range p.scripts {
		commands = append(commands, script.Text)
	}
	for _, command := range commands {
		for _, words := range shell.Calls(command) {
			if i := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") }); i >= 0 {
				called[words[i]] = true
			}
		}
	}
	return called
}
