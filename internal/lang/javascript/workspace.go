package javascript

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"proofmill/internal/config/yamlfile"
	"proofmill/internal/lang"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/shell"
)

// workspaceRoots maps each member of a workspace to its outermost root.
func workspaceRoots(tree *lang.Tree, dirs []string) map[string]string {
	roots := map[string]string{}
	for _, root := range slices.Backward(dirs) {
		for _, pattern := range members(tree, root) {
			for _, dir := range dirs {
				if dir != root && doublestar.MatchUnvalidated(path.Join(root, pattern), dir) {
					roots[dir] = root
				}
			}
		}
	}
	return roots
}

func members(tree *lang.Tree, root string) []string {
	var pnpm map[string]any
	_, _ = yamlfile.Decode(pnpmWorkspace, tree.Read(root, pnpmWorkspace), &pnpm) // pnpm itself reports a broken file
	pkg := readPackage(tree, root)
	return slices.Concat(manifest.Table(pnpm).Strings("packages"), pkg.Strings("workspaces"), pkg.Strings("workspaces", "packages"))
}

// testsMembers is true of a command that runs the members' test scripts, each of which is a unit of its own here.
func testsMembers(command shell.Command) bool {
	words := command.Values()
	if len(words) == 0 || !slices.ContainsFunc(words[1:], func(word string) bool { return strings.HasPrefix(word, "test") }) {
		return false
	}
	overMembers := slices.ContainsFunc(words[1:], func(word string) bool {
		flag, _, _ := strings.Cut(word, "=")
		return slices.Contains([]string{"-r", "--recursive", "-w", "--workspace", "--workspaces", "-ws", "--filter", "workspaces"}, flag)
	})
	return overMembers && slices.Contains(packageManagers, words[0]) || slices.Contains([]string{"turbo", "lerna", "nx"}, bare(command)[0])
}

// groundwork returns what a root's script does before it tests its members, such as building them.
func groundwork(tree *lang.Tree, dir string) []shell.Command {
	commands := writtenScript(tree, dir)
	end := slices.IndexFunc(commands, testsMembers)
	if end < 0 || len(testScript(tree, dir)) > 0 {
		return nil
	}
	return slices.DeleteFunc(commands[:end], onlyInspects)
}
