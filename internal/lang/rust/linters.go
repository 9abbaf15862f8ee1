package rust

import (
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
)

var _ lang.Declarer = Language{}

var declarations = pathset.Named(`^rust-toolchain(?:\.toml)?$`)

// Declarations implements lang.Declarer.
func (Language) Declarations() pathset.Names { return declarations }

// LinterNames implements lang.Declarer.
func (Language) LinterNames() []string { return []string{"cargo-fmt", "clippy"} }

// Programs implements lang.Declarer.
func (Language) Programs(*lang.Tree) []string { return nil }

// Linters implements lang.Declarer.
func (Language) Linters(tree *lang.Tree) (linters []lint.Linter) {
	_, formats := tree.Runs("cargo", "fmt")
	_, formatHook := tree.Hook("fmt", "cargo-fmt")
	arguments, lints := tree.Runs("cargo", "clippy")
	_, lintHook := tree.Hook("clippy", "cargo-clippy")
	sources := lang.OwnFiles(".rs")
	for _, dir := range tree.OwnFolders(cargoToml) {
		if workspaceOf(tree, dir) != dir || isTool(tree, dir) {
			continue
		}
		if formats || formatHook || tree.HasAny(dir, "rustfmt.toml", ".rustfmt.toml") {
			linters = append(linters, lint.Linter{Name: "cargo-fmt", Dir: dir, Command: "cargo fmt --all --check", Script: "cargo fmt --all", Formats: true, Covers: sources})
		}
		own := manifest.Read(cargoToml, tree.Read(dir, cargoToml))
		configured := own.Table("lints", "clippy") != nil || own.Table("workspace", "lints", "clippy") != nil
		if lints || lintHook || configured || tree.HasAny(dir, "clippy.toml", ".clippy.toml") {
			linters = append(linters, clippy(dir, arguments))
		}
	}
	return linters
}

// clippy takes the targets and the lints that the repository asks for. No lint may be an error, or an old one would keep the crates after it from being read.
func clippy(dir string, arguments []string) lint.Linter {
	words := []string{"--workspace"}
	end := slices.Index(append(slices.Clone(arguments), "--"), "--")
	for _, word := range arguments[:end] {
		if slices.Contains([]string{"--all-targets", "--tests", "--examples", "--all-features"}, word) {
			words = append(words, word)
		}
	}
	words = append(append(words, "--"), lint.Literal(arguments[min(end+1, len(arguments)):])...)
	return lint.Linter{
		Name: "clippy", Dir: dir, Command: strings.TrimSuffix("cargo clippy "+shell.Quote(words...), " --"), Read: readCompiler, Covers: lang.OwnFiles(".rs"),
		Script: "cargo clippy --offline --message-format json " + shell.Quote(words...) + " --cap-lints warn",
	}
}

func readCompiler(output string) (findings []lint.Finding) {
	type span struct {
		File    string `json:"file_name"`
		Line    int    `json:"line_start"`
		Primary bool   `json:"is_primary"`
	}
	type message struct {
		Message string
		Code    struct{ Code string }
		Spans   []span
	}
	seen := map[lint.Finding]bool{}
	for _, line := range lint.JSONValues[struct{ Message message }](output) {
		m := line.Message
		i := slices.IndexFunc(m.Spans, func(s span) bool { return s.Primary })
		if i < 0 {
			continue
		}
		// A file that is built into two targets is reported twice.
		f := lint.Finding{Path: m.Spans[i].File, Line: m.Spans[i].Line, Message: strings.TrimPrefix(m.Code.Code+": "+m.Message, ": ")}
		if !seen[f] {
			findings, seen[f] = append(findings, f), true
		}
	}
	return findings
}

// Pins implements lang.Declarer.
func (Language) Pins(tree *lang.Tree) []lang.Pin {
	pin := lang.PinOf("rust")
	pins := pin.Managed(tree, 2, nil, "rust")
	for _, dir := range lang.Outermost(tree.OwnFolders(cargoToml)) {
		own := manifest.Read(cargoToml, tree.Read(dir, cargoToml))
		pins = append(pins, pin.AtLeast(path.Join(dir, cargoToml), own.String("package", "rust-version")+own.String("workspace", "package", "rust-version"))...)
	}
	for _, file := range []string{"rust-toolchain", "rust-toolchain.toml"} {
		content := tree.Read(".", file)
		channel := manifest.Read(file, content).String("toolchain", "channel")
		if words := strings.Fields(strings.TrimPrefix(string(content), "\uFEFF")); len(words) == 1 {
			channel = words[0]
		}
		// Only rustup heeds this file, and it takes the toolchain of that very name.
		if channel != "stable" {
			pins = append(pin.Channel(file, channel), pins...)
		}
	}
	return pins
}
