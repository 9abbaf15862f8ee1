// Package testcmd turns a selection of tests into a command, and reads the reports that the command leaves.
package testcmd

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testresult"
)

// Runner turns a selection of tests into a command, and its output into results.
// Its exported fields are part of the key under which results are cached.
type Runner interface {
	// Command is how a person runs all of its tests.
	Command() string
	Prepare(selection Selection, site Site) Job
}

// Unit is one runner in one folder.
type Unit struct {
	Runner Runner
	// Entry is what a person types to start Runner, where its own command needs a package manager's PATH.
	Entry string `json:"-"`
	// Before is a script that prepares the services, which start anew for each run.
	Before string `json:",omitempty"`
	// Dir is from the repository's root, which is ".".
	Dir string
	// Opaque is set when nothing but running it shows whether it has tests.
	Opaque bool
	// NamesTests is set on an Opaque unit whose runner is known all the same.
	NamesTests bool `json:"-"`
	// Groundwork is set when the unit has no tests, and builds what the tests of the units inside its folder need.
	Groundwork bool
	// Compiles is set when a new import can make it build for minutes.
	Compiles bool
	// Extensions are the extensions of the files that the unit runs; nil for any.
	Extensions []string
	// RunsAnyFile is set when its tests may be scripts and data, besides files of its language.
	RunsAnyFile bool `json:",omitempty"`
	// VersionScript prints the version of the toolchain that Runner uses, where that may not be its language's usual one.
	VersionScript string
	// Nested are the folders inside Dir that other units of the language look after.
	Nested []string
}

// Command is how a person runs the unit's tests.
func (u Unit) Command() string { return shell.InFolder(u.Dir, u.Runner.Command()) }

// Typed is Command as it works in any shell.
func (u Unit) Typed() string { return shell.InFolder(u.Dir, cmp.Or(u.Entry, u.Runner.Command())) }

// Owns reports whether a file is one that this unit's runner would run.
func (u Unit) Owns(file string) bool {
	if u.Extensions != nil && !slices.Contains(u.Extensions, path.Ext(file)) {
		return false
	}
	return pathset.Within(file, u.Dir) && !slices.ContainsFunc(u.Nested, func(dir string) bool { return pathset.Within(file, dir) })
}

// Site is the checkout in which a job runs.
type Site struct {
	// Root and Scratch are the checkout and a folder outside it, as the command sees them.
	Root, Scratch string
	// Dir is the unit's folder, in which the command starts.
	Dir string
	// Timeout bounds the tests apart from building them, for a runner that can. Zero is none.
	Timeout time.Duration
	// MayReuse allows a job whose process stays for later jobs.
	MayReuse bool
	// Kept is set if later jobs run this very code, so that what is built or loaded may be kept for them. It is a folder for that.
	Kept string
	// Files lists the commit's paths.
	Files []string
	// Read and ReadScratch return a file of either place.
	Read, ReadScratch func(name string) ([]byte, error)
	// Glob returns the paths in the checkout that match a pattern.
	Glob func(pattern string) []string
}

// Arguments is Paths for a shell.
func (s Site) Arguments(files []string) string { return shell.Quote(s.Paths(files)...) }

// Paths writes paths of the repository as a command in the unit's folder takes them.
func (s Site) Paths(files []string) []string {
	words := make([]string, len(files))
	for i, file := range files {
		words[i] = "./" + strings.TrimPrefix(file, s.Dir+"/")
		if file == s.Dir {
			words[i] = "."
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// Job is a unit's command, with the way to read its results.
type Job struct {
	// Script is for sh.
	Script string
	// Inputs are files to put in the scratch folder first.
	Inputs map[string][]byte
	// Stale matches the checkout's files that are deleted first, so that an old report cannot pass for a new one.
	Stale string
	// Watch, if set, sees each line of output and returns what to log in its place.
	Watch func(line []byte) []byte
	// Running, if set, names the tests that have started and not ended. It is never called during Watch.
	Running func() []string
	// Read returns the results once the command has ended.
	Read func(exitCode int) testresult.Report
	// Reuse is set if the script may stay after its run, to serve later jobs.
	Reuse *Reuse
}

// maxSelected keeps a command line within what the kernel takes.
const maxSelected = 400

// Prepare returns the job that runs a selection from the repository's root, or false if none of it is this unit's.
func (u Unit) Prepare(selection Selection, site Site) (Job, bool) {
	own := Selection{Whole: selection.Whole, Names: selection.Names}
	for _, file := range selection.Files {
		if u.Owns(file) || u.Groundwork && pathset.Within(file, u.Dir) {
			own.Files = append(own.Files, file)
		}
	}
	if own.None() {
		return Job{}, false
	}
	if len(own.Names) > maxSelected {
		own.Names = nil
	}
	if len(own.Files) > maxSelected {
		own = Everything()
	}
	site.Dir = u.Dir
	job := u.Runner.Prepare(own, site)
	if u.Dir != "." {
		job.Script = "cd " + shell.Quote(u.Dir) + " || exit\n" + job.Script
	}
	if u.Before != "" {
		job.Script = u.Before + " || exit\n" + job.Script
	}
	read := job.Read
	job.Read = func(exitCode int) testresult.Report {
		report := read(exitCode)
		report.Settle(u.Dir)
		report.HoldAgainst(exitCode)
		return report
	}
	return job, true
}

// PackagePath puts the programs of a project's own packages on PATH, as a package manager does for a script.
func PackagePath(site Site) string {
	return `export PATH="$PWD/node_modules/.bin:$PWD/../node_modules/.bin:$PWD/../../node_modules/.bin:"` +
		shell.Quote(site.Root+"/node_modules/.bin") + `":$PATH"` + "\n"
}
