package provision

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/Masterminds/semver/v3"

	"proofmill/internal/environment"
	"proofmill/internal/sandbox/hostfs"
)

// installation is one version of a tool. The zero value is none.
type installation struct {
	// root is empty for the one on PATH.
	root, bin string
	// version is nil if the program did not say.
	version *semver.Version
	// unstable marks a nightly build or a release candidate, and own marks an install of proofmill's.
	unstable, own bool
}

func (i installation) String() string {
	if i.version == nil {
		return "none"
	}
	return i.version.String()
}

// managed are the globs of the version managers that keep many tools, by each tool's name.
var managed = []string{
	"$MISE_DATA_DIR/installs/%s/*", "~/.local/share/mise/installs/%s/*", "$ASDF_DATA_DIR/installs/%s/*", "~/.asdf/installs/%s/*",
	"~/.sdkman/candidates/%s/*", "$RUNNER_TOOL_CACHE/%s/*/*", "/opt/hostedtoolcache/%s/*/*",
}

// onPath is what commands get if nothing is chosen.
func (t tool) onPath(ctx context.Context) installation {
	program, err := exec.LookPath(t.program)
	if home := os.Getenv("JAVA_HOME"); t.name == "java" && home != "" { // Maven and Gradle prefer it
		program, err = exec.LookPath(filepath.Join(home, "bin", t.program))
	}
	if err != nil {
		return installation{}
	}
	found := t.examine(ctx, installation{bin: filepath.Dir(program)}, nil)
	if t.suits != nil && !t.suits(found) {
		return installation{}
	}
	return found
}

// installations lists those of the host's version managers, and then proofmill's own.
func (p Provider) installations(ctx context.Context, t tool) (found []installation) {
	patterns := slices.Clone(t.homes)
	for _, pattern := range managed {
		for _, name := range append([]string{t.name}, t.aliases...) {
			patterns = append(patterns, fmt.Sprintf(pattern, name))
		}
	}
	if p.root().isImage() { // they need the host's libraries
		patterns = nil
	}
	var roots []string
	for _, pattern := range patterns {
		roots = append(roots, glob(pattern)...)
	}
	slices.Sort(roots)
	for _, root := range slices.Compact(roots) {
		if i, ok := t.at(ctx, root, false); ok {
			found = append(found, i)
		}
	}
	for _, root := range p.installed(t) {
		if i, ok := t.at(ctx, root, true); ok && p.root().runsInstalls() {
			found = append(found, i)
		}
	}
	return found
}

// glob matches nothing if the pattern has a variable that is not set.
func glob(pattern string) []string {
	set := true
	pattern = os.Expand(strings.Replace(pattern, "~", "$HOME", 1), func(name string) string {
		set = set && os.Getenv(name) != ""
		return os.Getenv(name)
	})
	if !set {
		return nil
	}
	matches, _ := filepath.Glob(pattern) // a variable that breaks the pattern names no installation
	for i, match := range matches {
		matches[i] = hostfs.Resolve(match)
	}
	return matches
}

// at examines the installation in a folder.
func (t tool) at(ctx context.Context, root string, own bool) (installation, bool) {
	i := installation{root: root, bin: filepath.Join(root, "bin"), own: own}
	if !hostfs.Exists(filepath.Join(i.bin, t.program)) {
		i.bin = root
	}
	if own && t.alone { // it may need a Node or a JDK that the host lacks
		i.version, _ = readVersion(strings.TrimPrefix(filepath.Base(root), t.folder()))
		return i, i.version != nil
	}
	i = t.examine(ctx, i, t.variables(i))
	return i, i.version != nil && (t.suits == nil || t.suits(i))
}

func (t tool) examine(ctx context.Context, i installation, env []string) installation {
	return t.withVersion(i, ask(ctx, env, filepath.Join(i.bin, t.program), cmp.Or(t.flag, "--version")))
}

func (t tool) withVersion(i installation, said string) installation {
	if t.name == "java" { // the JVM may first print its options, and Java 8 calls itself 1.8
		_, said, _ = strings.Cut(said, "javac ")
		said = strings.TrimPrefix(strings.TrimSpace(said)+".0", "1.")
	}
	i.version, i.unstable = readVersion(said)
	return i
}

var versionText = regexp.MustCompile(`(\d+\.\d+(?:\.\d+)?)(-?(?:nightly|beta|alpha|rc|a\d|b\d))?`)

func readVersion(said string) (version *semver.Version, unstable bool) {
	found := versionText.FindStringSubmatch(said)
	if found == nil {
		return nil, false
	}
	version, _ = semver.NewVersion(found[1]) // numbers that are too large are no version
	return version, found[2] != ""
}

// answers saves each step of a run from starting the same programs again.
var answers sync.Map

type answer struct {
	said string
	at   time.Time
}

// ask returns all that a program of the host's prints, or nothing if it fails. It runs away from any repository.
func ask(ctx context.Context, env []string, argv ...string) string {
	stamp := environment.ProgramStamp(argv[0])
	if stamp == "" {
		return ""
	}
	key := fmt.Sprint(stamp, argv, env)
	if known, ok := answers.Load(key); ok && time.Since(known.(answer).at) < time.Minute { // a shim changes its answer but not its stamp
		return known.(answer).said
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.WaitDelay = "/", time.Second
	cmd.Env = slices.Concat(os.Environ(), []string{"COREPACK_ENABLE_NETWORK=0", "RUSTUP_AUTO_INSTALL=0", "GOTOOLCHAIN=local"}, env)
	said, err := cmd.CombinedOutput()
	if err != nil {
		return ""
	}
	answers.Store(key, answer{string(said), time.Now()})
	return string(said)
}
