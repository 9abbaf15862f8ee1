package feedback

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/lint"
)

var (
	// lintsByName tells a configured gate that is a linter from one that may run tests.
	lintsByName = regexp.MustCompile(`(?i)lint|style|format|fmt|vet|ruff|flake|clippy`)
	// ofMissingCode matches what compilers, type checkers and rules on imports say of a test whose code is not written yet.
	ofMissingCode = regexp.MustCompile(`(?i)\btypecheck\b|\bE0\d{3}\b|\bTS\d{4,5}\b|^(?:vet|error): |\bundefined\b|unknown field|arguments in call|assignment mismatch|cannot use|` +
		`no-unsafe-|no-unresolved|no-missing-|no-extraneous-|import(?:-x)?/|no-member|no-name-in-module|import-error|not found|cannot find|has no `)
	// ofTestAlone matches the type checkers' findings that are about the test alone.
	ofTestAlone = regexp.MustCompile(`\[(?:no-untyped-def|type-arg|var-annotated)\]|\bTS6133\b|\bF821\b|\bno-undef\b`)
)

// LintTests says what the repository's linters find in the tester's files, less what the builder's code may yet resolve.
func LintTests(ctx context.Context, bench *testrun.Workbench, request gates.Request) (text string, err error) {
	chosen, err := gates.Choose(bench.Config, []string{gates.Own}, request.Linters...)
	chosen = slices.DeleteFunc(chosen, func(gate judge.Gate) bool {
		_, configured := bench.Config.Gates[gate.Name]
		if configured {
			return !lintsByName.MatchString(gate.Name)
		}
		// Code has run the formatters already.
		return !slices.ContainsFunc(bench.Linters(), func(linter lint.Linter) bool { return linter.Name == gate.Name && !linter.Formats })
	})
	if err != nil || len(chosen) == 0 {
		return "", err
	}
	err = gates.With(ctx, bench, request, func(pass *judge.Pass) error {
		verdict, err := judge.Run(ctx, pass, chosen)
		for i, result := range verdict.Results {
			verdict.Results[i].Findings = slices.DeleteFunc(result.Findings, func(f judge.Finding) bool { return waitsForCode(f.Message) })
		}
		_, testers := splitByOwner(pass, verdict)
		text = failures(testers, builderLines(pass))
		return err
	})
	return text, err
}

func waitsForCode(message string) bool {
	said, _, _ := strings.Cut(message, "\n")
	return ofMissingCode.MatchString(said) && !ofTestAlone.MatchString(said)
}
