package python

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
)

var (
	// buildInputs are the files besides manifests from which a build may make something. An editable install copies no module.
	buildInputs = pathset.Named(`[^y]$|[^p]y$|[^.]py$`, `(?:^|/)(?:setup|[^/]*build|_*about_*|_*version_*)\.py$`)
	// versionInputs are where a version that the manifest does not give may stand.
	versionInputs = pathset.Named(`(?:^|/)__init__\.py$`)
)

func (p project) install() lang.Install {
	install := lang.Install{Dir: p.dir, Cache: lang.InstallCache{Folder: ".venv", Inputs: []pathset.Names{buildInputs}, Builds: true, Portable: true}}
	version := cmp.Or(p.toml.String("project", "version"), p.toml.String("tool", "poetry", "version"), p.cfg.Text("metadata", "version"))
	if p.builds() && (version == "" || strings.HasPrefix(version, "attr:")) {
		install.Cache.Inputs = append(install.Cache.Inputs, versionInputs)
	}
	if p.has(uvLock) && p.tree.HasProgram("uv") {
		install.Setup, install.Manifest, install.Lockfile, install.Relock = p.uvSetup(), pyproject, uvLock, lang.Always("uv lock")
		install.PassOver(p.tree, "set-up installs from `uv.lock`", slices.Concat(pinnedFrom[:2], unreadLockfiles)...)
		return install
	}
	lockfile := p.lockfile()
	w := p.wanted()
	install.Setup, install.Cache.Unpinned = p.pipSetup(w), lockfile == ""
	install.Fallback = p.withLess(w)
	// A change may ask for a version that the base's workflow rules out.
	if w.pins = p.tree.Recipe().Pins[p.dir]; len(w.pins) > 0 && lockfile == "" && install.Setup != "" {
		install.Setup, install.Fallback = p.pipSetup(w), strings.TrimSuffix("{ "+install.Setup+"; } || "+install.Fallback, " || ")
	}
	if path.Base(lockfile) == uvLock && install.Setup != "" {
		install.Caveats = []string{"`" + path.Join(p.dir, lockfile) + "` is only partly used: uv is not installed, so pip keeps to its versions " +
			"but takes every package from the index, even a member of the workspace."}
	}
	others := slices.DeleteFunc(slices.Concat(pinnedFrom, unreadLockfiles), func(name string) bool { return name == lockfile })
	install.PassOver(p.tree, "set-up installs with pip, which is not held to its versions", others...)
	return install
}

var (
	// pinnedFrom are the lockfiles to whose versions pip can be held.
	pinnedFrom      = []string{"poetry.lock", "pdm.lock", uvLock}
	unreadLockfiles = []string{"Pipfile.lock", "pylock.toml", "pixi.lock", "conda-lock.yml"}
)

// workspace is the way up to the root of the uv workspace that locks the project, as in "../..". It is empty if there is none.
func (p project) workspace() string {
	if p.has(uvLock) || lang.IsAuxiliary(p.dir) {
		return ""
	}
	for dir, up := p.dir, ".."; dir != "."; up += "/.." {
		dir = path.Dir(dir)
		if p.tree.Has(dir, uvLock) && readProject(p.tree, dir).toml.Table("tool", "uv", "workspace") != nil {
			return up
		}
	}
	return ""
}

func (p project) uvSetup() string {
	words := strings.Fields("uv sync --frozen --all-packages")
	allExtras := p.toml.Value("tool", "uv", "conflicts") == nil
	if allExtras {
		words = append(words, "--all-extras")
	}
	for _, name := range slices.Sorted(maps.Keys(p.toml.Table("project", "optional-dependencies"))) {
		if purpose := purposeOf(name); allExtras && purpose == forPublishing {
			words = append(words, "--no-extra="+name)
		} else if !allExtras && purpose == forTests {
			words = append(words, "--extra="+name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.toml.Table("dependency-groups"))) {
		// uv refuses to hear of a group that is newer than the lockfile.
		locked := bytes.Contains(p.tree.Read(p.dir, uvLock), []byte("\n"+name+" = ["))
		if flag := map[purpose]string{forTests: "--group=", forPublishing: "--no-group="}[purposeOf(name)]; flag != "" && (locked || purposeOf(name) == forTests) {
			words = append(words, flag+name)
		}
	}
	return shell.Quote(words...)
}

// wanted is what pip is asked for.
type wanted struct {
	files, entries, extras []string
	// forDevelopment repeats the entries of the groups for development.
	forDevelopment []string
	// pins are versions to keep to, where the packages are needed at all.
	pins []string
	// needsMore is set once anything but pytest is listed.
	needsMore bool
}

func (w *wanted) add(g group, builds bool) {
	entries := g.entries
	if purposeOf(g.name) == forDevelopment {
		entries = slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return publishingTools.MatchString(nameOf(entry)) })
		w.forDevelopment = append(w.forDevelopment, entries...)
	}
	w.needsMore = w.needsMore || slices.ContainsFunc(entries, func(entry string) bool { return nameOf(entry) != "pytest" })
	whole := len(entries) == len(g.entries)
	switch {
	case whole && g.file != "":
		w.files = append(w.files, "-r", g.file)
	case whole && g.extra && builds:
		w.extras = append(w.extras, g.name)
	default:
		w.entries = append(w.entries, entries...)
	}
}

// wanted takes a group for development only where the project does not say what its tests need.
func (p project) wanted() wanted { return p.wantedOf(p.groups()) }

func (p project) wantedOf(groups []group) (w wanted) {
	forTesting := func(g group) bool { return purposeOf(g.name) == forTests && (g.extra || len(g.entries) > 0) }
	says := slices.ContainsFunc(groups, forTesting)
	for _, g := range groups {
		switch purpose := purposeOf(g.name); {
		case purpose == forRunning && !g.extra, purpose == forTests, purpose == forDevelopment && !says:
			w.add(g, p.builds())
		}
	}
	if !says {
		for _, g := range p.toxGroups() {
			w.add(g, p.builds())
		}
	}
	return w
}

// makeEnvironment borrows the operator's pip where there is one, since installing another takes seconds.
const makeEnvironment = `python3 -m venv --system-site-packages --without-pip .venv && { .venv/bin/python -c 'import pip' 2>/dev/null || python3 -m venv --system-site-packages .venv; }`

// pipSetup is empty when the operator's Python is all that the project needs.
func (p project) pipSetup(w wanted) string {
	_, usesPytest := p.runner().(pytest)
	if !w.needsMore && !p.builds() && (!usesPytest || p.tree.HasProgram("pytest")) {
		return ""
	}
	if usesPytest {
		w.entries = append(w.entries, "pytest")
	}
	steps := []string{makeEnvironment}
	pip := ".venv/bin/python -m pip install --quiet "
	if lockfile := p.lockfile(); lockfile != "" {
		steps = append(steps, "awk -F'\"' "+shell.Quote(pinning)+" "+lockfile+" >.venv/pins")
		pip += "-c .venv/pins "
	} else if len(w.pins) > 0 {
		steps = append(steps, `printf '%s\n' `+shell.Quote(w.pins...)+" >.venv/pins")
		pip += "-c .venv/pins "
	}
	// Files go by themselves, since one that has hashes lets nothing without them be installed beside it.
	if len(w.files) > 0 {
		steps = append(steps, pip+shell.Quote(w.files...))
	}
	return strings.Join(append(steps, p.installListed(pip, w)...), " && ")
}

// withLess installs the base's packages for development one by one, and leaves out any that fails, such as a driver that needs a database's headers.
// A test that needs one then fails on the base too, and says so.
func (p project) withLess(w wanted) string {
	entries := slices.DeleteFunc(slices.Clone(w.forDevelopment), func(entry string) bool { return nameOf(entry) == "" })
	if len(entries) < 2 || !slices.Equal(w.forDevelopment, readProject(p.tree.Judging(), p.dir).wanted().forDevelopment) {
		return ""
	}
	needed := p.wantedOf(slices.DeleteFunc(p.groups(), func(g group) bool { return purposeOf(g.name) == forDevelopment }))
	needed.needsMore = true
	const each = `%s && for package in %s; do .venv/bin/python -m pip install --quiet "$package" || echo "$package could not be installed, and is left out."; done`
	return "{ " + fmt.Sprintf(each, p.pipSetup(needed), shell.Quote(entries...)) + "; }"
}

func (p project) installListed(pip string, w wanted) []string {
	var arguments []string
	for _, entry := range slices.Compact(slices.Sorted(slices.Values(w.entries))) {
		if strings.HasPrefix(entry, "-") {
			arguments = append(arguments, strings.Fields(entry)...)
		} else {
			arguments = append(arguments, entry)
		}
	}
	var steps []string
	if len(arguments) > 0 {
		steps = append(steps, pip+shell.Quote(arguments...))
	}
	if !p.builds() {
		return steps
	}
	own := "."
	if len(w.extras) > 0 {
		own += "[" + strings.Join(slices.Compact(slices.Sorted(slices.Values(w.extras))), ",") + "]"
	}
	whole := pip + shell.Quote(append(arguments, "--editable", own)...)
	if p.hasSrc() || len(steps) == 0 {
		return []string{whole}
	}
	// Many an application declares a build that nobody runs, and its tests import it from where they start.
	return []string{"{ " + whole + " || " + steps[0] + "; }"}
}

// pinning prints each package that a lockfile has in one version only. The three formats agree this far.
const pinning = `/^name = /{n=$2} /^version = /&&n{c[n]++; v[n]=$2; n=""} END{for(n in c) if(c[n]==1) print n"=="v[n]}`

// lockfile names the one whose versions pip is held to. None does once dependencies have changed and it has not.
func (p project) lockfile() string {
	base := p.tree.Judging()
	asked := func(tree *lang.Tree) map[string]string {
		return Language{}.Dependencies(pyproject, tree.Read(p.dir, pyproject))
	}
	names := pinnedFrom
	if up := p.workspace(); up != "" {
		names = append(slices.Clone(names), path.Join(up, uvLock))
	}
	for _, name := range names {
		if p.has(name) && (maps.Equal(asked(base), asked(p.tree)) || !bytes.Equal(base.Read(p.dir, name), p.tree.Read(p.dir, name))) {
			return name
		}
	}
	return ""
}
