package suite

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The kinds of runner.
const (
	Go     = "go"
	Node   = "node"
	Vitest = "vitest"
	Jest   = "jest"
	Pytest = "pytest"
	Cargo  = "cargo"
	// Custom is a command of the repository's, with a JUnit report or only an exit status.
	Custom = "custom"
)

var scripts = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}

var runners = map[string]struct {
	command    string
	extensions []string
	prepare    func(Unit, Selection, Site) Job
}{
	Go:     {"go test ./...", []string{".go"}, goJob},
	Node:   {"node --test", scripts, nodeJob},
	Vitest: {"vitest run", scripts, vitestJob},
	Jest:   {"jest", scripts, jestJob},
	Pytest: {"pytest", []string{".py"}, pytestJob},
	Cargo:  {"cargo test", []string{".rs"}, cargoJob},
	Custom: {"", nil, customJob},
}

// Unit is one runner in one folder.
type Unit struct {
	Kind string
	// Dir is from the repository's root, which is ".".
	Dir string
	// Script is the repository's own command; without one the runner's usual command is used.
	Script string
	// Module is the import path of a Go module.
	Module string
	// JUnit and Select are a custom runner's report files, and its command for some tests.
	JUnit, Select string
	// Nested are the folders inside Dir that other units of the language look after.
	Nested []string
}

// Command is how a person runs the unit's tests.
func (u Unit) Command() string {
	command := cmp.Or(u.Script, runners[u.Kind].command)
	if u.Dir != "." {
		return fmt.Sprintf("(cd %s && %s)", Quote(u.Dir), command)
	}
	return command
}

// Owns reports whether a file is one that this unit's runner would run.
func (u Unit) Owns(file string) bool {
	extensions := runners[u.Kind].extensions
	return Within(file, u.Dir) && (extensions == nil || slices.Contains(extensions, path.Ext(file))) &&
		!slices.ContainsFunc(u.Nested, func(dir string) bool { return Within(file, dir) })
}

// Within reports whether a path lies in a folder.
func Within(file, dir string) bool {
	return dir == "." || file == dir || strings.HasPrefix(file, dir+"/")
}

func (u Unit) relative(file string) string {
	if file == u.Dir {
		return "."
	}
	return "./" + strings.TrimPrefix(file, u.Dir+"/")
}

// Selection is some of a suite. A runner may run more than was selected. The zero value is all.
type Selection struct {
	Files []string
	// Names narrows the files to some tests, where the runner can.
	Names []string
}

// Site is the checkout in which a job runs.
type Site struct {
	// Root and Scratch are the checkout and a folder outside it, as the command sees them.
	Root, Scratch string
	// Timeout bounds the tests apart from building them, for a runner that can. Zero is none.
	Timeout time.Duration
	// Files lists the commit's paths.
	Files []string
	// Read and ReadScratch return a file of either place.
	Read, ReadScratch func(name string) ([]byte, error)
	// Reports returns the paths in the checkout that match a glob.
	Reports func(glob string) []string
}

// Job is a unit's command, with the way to read its results.
type Job struct {
	// Script is for sh, in the repository's root.
	Script string
	// Inputs are files to put in the scratch folder first.
	Inputs map[string][]byte
	// Watch, if set, sees each line of output and returns what to log in its place.
	Watch func(line []byte) []byte

	report func(exitCode int) Report
}

// maxSelected keeps a command line within what the kernel takes.
const maxSelected = 400

// Prepare returns the job that runs a selection, or false if none of it is this unit's.
func (u Unit) Prepare(selection Selection, site Site) (Job, bool) {
	own := Selection{Names: selection.Names}
	for _, file := range selection.Files {
		if u.Owns(file) {
			own.Files = append(own.Files, file)
		}
	}
	if len(own.Files) == 0 && len(selection.Files) > 0 {
		return Job{}, false
	}
	if len(own.Names) > maxSelected {
		own.Names = nil
	}
	if len(own.Files) > maxSelected {
		own = Selection{}
	}
	u.Script = cmp.Or(u.Script, runners[u.Kind].command)
	job := runners[u.Kind].prepare(u, own, site)
	if u.Dir != "." {
		job.Script = "cd " + Quote(u.Dir) + " || exit\n" + job.Script
	}
	return job, true
}

// Report reads the results once the job's command has ended.
func (j Job) Report(exitCode int) Report {
	report := j.report(exitCode)
	report.settle(exitCode)
	return report
}

var plainWord = regexp.MustCompile(`^[\w./=:@,+-]+$`)

// Quote returns words as sh reads them back.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, w := range words {
		if quoted[i] = w; !plainWord.MatchString(w) {
			quoted[i] = "'" + strings.ReplaceAll(w, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func (u Unit) arguments(files []string) string {
	words := make([]string, len(files))
	for i, file := range files {
		words[i] = u.relative(file)
	}
	slices.Sort(words)
	return Quote(slices.Compact(words)...)
}

func broken(suite, file, output string) Test {
	return Test{Suite: suite, Path: []string{"(does not build or load)"}, File: file, Status: Failed, Broken: true, Output: output}
}

func noReport(exitCode int) Report {
	return Report{Incomplete: fmt.Sprintf("the runner exited with status %d and left no complete report", exitCode)}
}
