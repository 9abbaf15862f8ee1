package javascript

import (
	"maps"
	"regexp"
	"slices"

	"proofmill/internal/lang"
	"proofmill/internal/lang/shell"
)

// extras are packages for docs, releases and old browsers. Many fetch from hosts that are no registry, and few suites use any.
var extras = regexp.MustCompile(`^(?:evalmd|typedoc|jsdoc|esdoc|docco|documentation|gitbook(?:-cli)?|vitepress|vuepress|` +
	`np|release-it|semantic-release|standard-version|auto-changelog|.*phantomjs.*|airtap|zuul|sauce-connect-launcher)$`)

// scriptsApart runs each package's install script by itself, so that one which fetches from a host that is no
// registry fails alone. The project's own scripts must still pass.
const scriptsApart = `for package in $(npm query ':not(:root):is(:attr(scripts,[preinstall]),:attr(scripts,[install]),:attr(scripts,[postinstall]))' | ` +
	`node -p '[...new Set(JSON.parse(fs.readFileSync(0)).map((p) => p.name))].join(" ")') ` +
	`$(find node_modules -maxdepth 3 -name binding.gyp | sed 's,^node_modules/,,; s,/binding.gyp,,'); ` +
	`do npm rebuild "$package" || echo "The install script of $package failed, and is left out."; done && ` +
	`(for script in preinstall install postinstall prepare; do npm run "$script" --if-present --ignore-scripts || exit; done)`

// withLess installs without what a suite seldom needs.
func withLess(setup string, tree *lang.Tree, dir string) string {
	now, before := readPackage(tree, dir).Table("devDependencies"), readPackage(tree.Judging(), dir).Table("devDependencies")
	var unneeded, inherited []string
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if extras.MatchString(name) {
			unneeded = append(unneeded, "devDependencies["+name+"]")
		} else if now.String(name) == before.String(name) {
			inherited = append(inherited, name)
		}
	}
	script, dropExtras := "{ "+setup+" --ignore-scripts && "+scriptsApart+"; }", ""
	if len(unneeded) > 0 {
		dropExtras = "npm pkg delete " + shell.Quote(unneeded...) + " && "
		script = keepingManifest(dropExtras+unlocked) + " || " + script
	}
	if len(inherited) > 0 {
		script += " || " + keepingManifest("said=$("+setup+" --ignore-scripts 2>&1; :) && "+dropExtras+withoutMissing(inherited))
	}
	return script
}

const unlocked = "npm install --no-save --prefer-offline"

func keepingManifest(script string) string {
	return `(kept=$(mktemp) && cp package.json "$kept" && trap 'cp "$kept" package.json' EXIT && ` + script + ")"
}

// withoutMissing leaves out those of the base's development packages that the registry, as $said has it, no longer has.
// A test that needs one then fails on the base too, and says so.
func withoutMissing(names []string) string {
	return `for try in 1 2 3; do missing=; for name in ` + shell.Quote(names...) + `; do ` +
		`if printf '%s\n' "$said" | grep -E '^npm (error|ERR!) (404|notarget)' | grep -q -e "'$name@" -e " for $name@" -e "/${name##*/}-[0-9.]*\.tgz"; ` +
		`then missing=$name; fi; done; ` +
		`[ -n "$missing" ] || exit 1; echo "The registry does not have $missing, which is left out."; npm pkg delete "devDependencies[$missing]"; ` +
		`if said=$(` + unlocked + ` 2>&1); then exit 0; fi; printf '%s\n' "$said"; done && false`
}
