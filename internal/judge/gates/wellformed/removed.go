package wellformed

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/lang"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/uses"
)

// reExports matches the ways in which a file can offer a name that it does not write out.
var reExports = syntax.Compile("import|export *", "def __getattr__", "exports = require (", "... require")

// followRemoved finds code that still imports a file or a name which the change removes.
// It is for the languages in which nothing fails until that code is loaded.
func (c *checker) followRemoved(ctx context.Context) error {
	removed := map[string][]string{}
	var words []string
	for _, change := range c.Changed(c.Paths.IsSource) {
		if change.Old.Blob == "" || !c.Paths.Of(change.Path).Layout().LinksLate {
			continue
		}
		if names := c.removedNames(change); len(names) > 0 || change.New.Blob == "" {
			removed[change.Path], words = names, append(words, uses.ModuleName(change.Path))
		}
	}
	users, err := c.Users(ctx, words, func(file string) bool { return c.Paths.Of(file).Layout().LinksLate && !lang.IsFixture(file) })
	if len(users) == 0 {
		return err
	}
	c.checked++
	tree := c.ImportTree()
	for _, file := range slices.Sorted(maps.Keys(removed)) {
		for _, user := range users {
			if strings.Contains(user.Text, uses.ModuleName(file)) {
				c.follow(user, file, removed[file], tree)
			}
		}
	}
	return err
}

func (c *checker) follow(user uses.Source, file string, names []string, tree map[string][]byte) {
	if _, exists := c.After[file]; !exists {
		if lines := user.ImportsOf(file, tree); len(lines) > 0 && !c.isReplaced(file) {
			c.result.Add(judge.Warning, judge.Place{Path: user.Path, Line: lines[0]}, "This imports "+file+", which the change deletes.")
		}
		return
	}
	for _, name := range names {
		if !strings.Contains(user.Text, name) {
			continue
		}
		if line := user.Takes(name, file, tree); line > 0 {
			c.result.Add(judge.Warning, judge.Place{Path: user.Path, Line: line}, fmt.Sprintf("This takes `%s` from %s, which no longer has it.", name, file))
		}
	}
}

// isReplaced reports whether the change adds a module that the same import finds, as a folder or with another extension.
func (c *checker) isReplaced(file string) bool {
	return slices.ContainsFunc(c.Files, func(change git.Change) bool {
		return change.Old.Blob == "" && uses.ModuleName(change.Path) == uses.ModuleName(file) && pathset.Within(change.Path, path.Dir(file))
	})
}

// removedNames lists the words that stood outside a file's functions, or named one, and that it no longer holds at all.
func (c *checker) removedNames(change git.Change) (names []string) {
	edit := c.EditOf(change)
	language := c.Paths.Of(edit.File)
	if len(edit.Before)+len(edit.After) > maxParsed || edit.After == "" {
		return nil
	}
	after, kept := language.Tokens(edit.File, edit.After).Code(), map[string]bool{}
	for _, token := range after {
		kept[token.Value()] = true
	}
	before := language.Dialect().Read(edit.File, edit.Before, 0)
	if before == nil || before.TooComplex || reExports.In(after) {
		return nil
	}
	for i, token := range before.Tokens {
		function := before.Owners[i].Function
		declared := function < 0 || before.Functions[function].NameAt.Holds(i)
		if token.Kind == syntax.Word && declared && !kept[token.Text] && !slices.Contains(importWords, token.Text) {
			kept[token.Text], names = true, append(names, token.Text)
		}
	}
	return names
}

// importWords stand in an import, and are not names that it takes.
var importWords = []string{"import", "from", "as", "require", "const", "let", "var", "export", "default", "type", "await"}
