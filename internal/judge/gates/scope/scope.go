// Package scope is the gate that keeps a change inside the paths that it may write.
package scope

import (
	"context"
	"fmt"
	"path"
	"slices"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"proofmill/internal/git"
	"proofmill/internal/judge"
)

// Gate holds each changed path against the plan and the protected paths.
var Gate = judge.Gate{Name: "scope", Stage: judge.Reading, Required: true, Run: run}

func run(_ context.Context, pass *judge.Pass) (judge.Result, error) {
	if len(pass.Files) == 0 {
		return judge.LeftOut("Nothing was changed."), nil
	}
	var r judge.Result
	for _, change := range pass.Files {
		at := judge.Place{Path: change.Path}
		switch {
		case pass.Expect.IsExempt(change.Path):
		case pass.Bench.Config.IsProtected(change.Path):
			r.Add(pass.Expect.UndeclaredSeverity(), at, "This path is protected, and was "+describe(change)+".")
		case !pass.Expect.Inferred && !pass.Bench.InScope(pass.Expect.Writes, change.Path):
			r.Add(judge.Failure, at, "This path is outside the plan's writes, and was "+describe(change)+".")
		case change.New.Mode == git.ModeSubmodule && change.Old.Mode != git.ModeSubmodule:
			r.Add(pass.Expect.UndeclaredSeverity(), at, "A new submodule brings in code that no gate can see.")
		}
	}
	if slices.ContainsFunc(pass.Files, func(c git.Change) bool { return c.New.Mode == git.ModeSymlink || c.Old.Mode == git.ModeSymlink }) {
		judgeLinks(pass, &r)
	}
	judgeSpellings(pass, &r)
	return conclude(pass, r), nil
}

func conclude(pass *judge.Pass, r judge.Result) judge.Result {
	touches := "The change touches " + judge.Plural(len(pass.Files), "path")
	if !pass.Expect.Inferred {
		return r.Conclude(touches+", all inside the plan's writes.", "The change goes outside the approved scope.")
	}
	r = r.Conclude(touches+", and no protected one.", "The change adds a path that cannot be checked out safely.")
	if r.Count(judge.Warning) > 0 {
		return r.Unless("The change touches what is protected.")
	}
	return r
}

func describe(change git.Change) string {
	switch {
	case change.Old.Blob == "":
		return "added"
	case change.New.Blob == "":
		return "deleted"
	case change.Old.Blob == change.New.Blob:
		return "given another mode"
	}
	return "changed"
}

// judgeSpellings refuses a new file or folder that macOS and Windows would take for another.
func judgeSpellings(pass *judge.Pass, r *judge.Result) {
	added := slices.DeleteFunc(slices.Clone(pass.Files), func(c git.Change) bool { return c.Old.Blob != "" || pass.Expect.IsExempt(c.Path) })
	if len(added) == 0 {
		return
	}
	folder := cases.Fold()
	fold := func(name string) string { return folder.String(norm.NFC.String(name)) }
	spellings := map[string][]string{}
	for name := range namesIn(pass.After) {
		spellings[fold(name)] = append(spellings[fold(name)], name)
	}
	existed := namesIn(pass.Before)
	for _, change := range added {
		for name := change.Path; name != "." && !existed[name]; name = path.Dir(name) {
			others := slices.DeleteFunc(slices.Clone(spellings[fold(name)]), func(other string) bool { return other == name })
			if len(others) > 0 {
				const clash = "%q differs from %q only in case or in how an accent is encoded, so macOS and Windows cannot check out both."
				r.Add(judge.Failure, judge.Place{Path: change.Path}, fmt.Sprintf(clash, name, slices.Min(others)))
				break
			}
		}
	}
}

// namesIn is the set of a tree's files and folders.
func namesIn(files map[string]git.Entry) map[string]bool {
	names := make(map[string]bool, len(files))
	for file := range files {
		for name := file; name != "." && !names[name]; name = path.Dir(name) {
			names[name] = true
		}
	}
	return names
}
