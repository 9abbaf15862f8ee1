package golang

import (
	"bytes"
	"path"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"proofmill/internal/lang"
	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/pathset"
)

var _ lang.Declarer = Language{}

var declarations = pathset.Named(`^\.go-version$`)

// Declarations implements lang.Declarer.
func (Language) Declarations() pathset.Names { return declarations }

// LinterNames implements lang.Declarer.
func (Language) LinterNames() []string { return []string{"gofmt", "go-vet", "golangci-lint"} }

// Programs implements lang.Declarer.
func (Language) Programs(*lang.Tree) []string { return nil }

var golangciConfigs = []string{".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"}

// golangci prints JSON, which version 2 is asked for in another way than version 1. Unless told, both stop at a few findings of each kind.
const golangci = `command -v golangci-lint >/dev/null || exit 127
format="--out-format json"
if golangci-lint run --help | grep -q output.json.path; then format="--output.json.path stdout --output.text.path /dev/null --path-mode abs"; fi
golangci-lint run $format --fix=false --max-issues-per-linter 0 --max-same-issues 0 --allow-parallel-runners ./...`

// Linters implements lang.Declarer. Go has one format, so a module declares gofmt by being one.
func (Language) Linters(tree *lang.Tree) (linters []lint.Linter) {
	modules, sources := tree.OwnFolders(goMod), lang.OwnFiles(".go")
	for _, dir := range lang.Outermost(modules) {
		linters = append(linters, lint.Linter{Name: "gofmt", Dir: dir, Command: "gofmt -l .", Script: `gofmt -w "$@"`, Formats: true, Covers: sources, TakesFiles: true})
	}
	_, vets := tree.Runs("go", "vet")
	_, vetHook := tree.Hook("go-vet", "go-vet-mod")
	_, lints := tree.Runs("golangci-lint", "run")
	_, lintAction := tree.Runs("golangci-lint-action")
	_, lintHook := tree.Hook("golangci-lint", "golangci-lint-full")
	for _, dir := range modules {
		alone := ""
		if outsideWorkspace(tree, dir) {
			alone = "export GOWORK=off\n"
		}
		if vets || vetHook {
			linters = append(linters, lint.Linter{Name: "go-vet", Dir: dir, Command: "go vet ./...", Script: alone + "go vet -json ./...", Read: readVet, Covers: sources})
		}
		if lints || lintAction || lintHook || tree.HasAny(dir, golangciConfigs...) || tree.HasAny(".", golangciConfigs...) {
			linters = append(linters, lint.Linter{Name: "golangci-lint", Dir: dir, Command: "golangci-lint run", Script: alone + golangci, Read: readGolangci, Covers: sources})
		}
	}
	return linters
}

// readVet takes both the analysers' findings, which are JSON, and the compiler's, which are not.
func readVet(output string) (findings []lint.Finding) {
	type diagnostic struct{ Posn, Message string }
	for _, packages := range lint.JSONValues[map[string]map[string][]diagnostic](output) {
		for _, analysers := range packages {
			for name, diagnostics := range analysers {
				for _, d := range diagnostics {
					file, rest, _ := strings.Cut(d.Posn, ".go:")
					line, _ := strconv.Atoi(strings.Split(rest, ":")[0]) // with none, it is about the file
					findings = append(findings, lint.Finding{Path: file + ".go", Line: line, Message: name + ": " + d.Message})
				}
			}
		}
	}
	return append(findings, lint.ReadLines(output)...)
}

func readGolangci(output string) (findings []lint.Finding) {
	type issue struct {
		FromLinter, Text string
		Pos              struct {
			Filename string
			Line     int
		}
	}
	for _, report := range lint.JSONValues[struct{ Issues []issue }](output) {
		for _, i := range report.Issues {
			findings = append(findings, lint.Finding{Path: i.Pos.Filename, Line: i.Pos.Line, Message: i.FromLinter + ": " + i.Text})
		}
	}
	return findings
}

// Pins implements lang.Declarer.
func (Language) Pins(tree *lang.Tree) []lang.Pin {
	pin := lang.PinOf("go")
	pins := pin.Managed(tree, 2, []string{".go-version"}, "golang", "go")
	for _, dir := range tree.OwnFolders(goMod) {
		file, err := modfile.Parse(goMod, bytes.TrimPrefix(tree.Read(dir, goMod), []byte("\uFEFF")), nil)
		if err == nil && file.Go != nil {
			pins = append(pins, pin.AtLeast(path.Join(dir, goMod), file.Go.Version)...)
		}
		if err == nil && file.Toolchain != nil {
			pins = append(pins, pin.AtLeast(path.Join(dir, goMod), strings.TrimPrefix(file.Toolchain.Name, "go"))...)
		}
	}
	return pins
}
