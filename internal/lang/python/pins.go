package python

import (
	"cmp"
	"path"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/manifest"
)

// asNPM writes a range of versions as npm would. The range "~=3.9" allows every later 3.
var asNPM = strings.NewReplacer("~=", "^", "==", "=")

// Pins implements lang.Declarer.
func (Language) Pins(tree *lang.Tree) []lang.Pin {
	pin := lang.PinOf("python")
	pins := pin.Managed(tree, 2, []string{".python-version"}, "python")
	for _, dir := range lang.Outermost(tree.OwnFolders(pyproject)) {
		root := manifest.Read(pyproject, tree.Read(dir, pyproject))
		wanted := cmp.Or(root.String("project", "requires-python"), root.String("tool", "poetry", "dependencies", "python"))
		pins = append(pins, pin.Within(path.Join(dir, pyproject), wanted, asNPM.Replace(wanted))...)
		uv := root.String("tool", "uv", "required-version")
		pins = append(pins, lang.PinOf("uv").Within(path.Join(dir, pyproject), uv, asNPM.Replace(uv))...)
	}
	return pins
}
