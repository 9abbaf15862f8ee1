// Package linter is the gate for a linter, a formatter or a type checker, whether it was found in the base or configured.
//
// Only a finding that the base does not have now counts against a change. Each gate has fresh checkouts of its own.
package linter

import (
	"context"
	"errors"
	"slices"

	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/lang/lint"
)

// Found returns the gate for the linters of one name that the base declares.
func Found(name string) judge.Gate {
	return gate(name, func(pass *judge.Pass) (linters []lint.Linter) {
		for _, linter := range pass.Bench.Linters() {
			if linter.Name == name && slices.ContainsFunc(pass.Files, func(c git.Change) bool { return matters(pass, linter, c.Path) }) {
				linters = append(linters, linter)
			}
		}
		return linters
	})
}

// Configured returns the gate that the repository's config describes.
func Configured(name string, cfg config.Gate) judge.Gate {
	g := gate(name, func(*judge.Pass) []lint.Linter { return []lint.Linter{lint.Configured(name, cfg)} })
	g.Advisory = cfg.Advisory
	return g
}

// matters reports whether a change to a file could give a linter something to say. Only a formatter looks at each file by itself.
func matters(pass *judge.Pass, linter lint.Linter, file string) bool {
	if linter.Formats {
		return linter.Looks(file)
	}
	return linter.Covers == nil || linter.Covers(file) || pass.Paths.IsManifest(file)
}

func gate(name string, linters func(*judge.Pass) []lint.Linter) judge.Gate {
	run := func(ctx context.Context, pass *judge.Pass) (_ judge.Result, err error) {
		in := checkouts{Pass: pass, base: pass.Bench.NewCheckout(), change: pass.Bench.NewCheckout()}
		defer func() { err = errors.Join(err, in.base.Close(), in.change.Close()) }()
		var compared []comparison
		for _, linter := range linters(pass) {
			c, err := in.compare(ctx, linter)
			if err != nil {
				return judge.Result{}, err
			}
			compared = append(compared, c)
		}
		return report(compared), nil
	}
	return judge.Gate{Name: name, Stage: judge.Linting, Own: true, Breakable: true, Run: run}
}
