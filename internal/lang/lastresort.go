package lang

import (
	"path"
	"slices"

	"proofmill/internal/lang/pathset"
)

// Languages are those that count in this repository.
func (p *Repository) Languages() Set { return p.Tree.languages }

// addLastResort goes by the base, so that a change cannot drop that language's tests by adding one in another.
func (p *Repository) addLastResort(s Set) {
	language, tree := s.LastResort, p.Tree
	if language == nil || tree.Config.Test.Run != "" || len(p.Projects)+len(p.Untested) > 0 && !tree.baseKnows(language) {
		return
	}
	found := language.Find(tree)
	if len(found.Units) == 0 {
		return
	}
	tree.languages.Known = append(slices.Clone(s.Known), language)
	p.Folders = tree.languages.foldersOf(tree)
	p.use(language.Toolchain(), found.Units)
	p.add(language, found)
}

func (t *Tree) baseKnows(language Language) bool {
	return t.Base != nil && slices.Contains(t.Base.languages.Known, language)
}

// InOtherProject reports whether a folder belongs to a project in another language, unless the base has this language's tests.
func (t *Tree) InOtherProject(dir string, than Language) bool {
	return !t.baseKnows(than) && slices.ContainsFunc(t.own, func(file string) bool {
		owner := t.languages.OfManifest(file)
		isManifest := owner != nil && owner != than && path.Ext(file) != ".txt" || path.Base(file) == "setup.py"
		return isManifest && pathset.Within(dir, path.Dir(file))
	})
}
