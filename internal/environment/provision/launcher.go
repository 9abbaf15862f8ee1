package provision

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"

	"proofmill/internal/sandbox/hostfs"
)

// launcher runs the copy of a package manager that set-up's npx left in the repository's cache, so it works offline too.
const launcher = `#!/bin/sh
for modules in "$npm_config_cache"/_npx/*/node_modules; do
  if grep -qs '"version": *"%[3]s[."]' "$modules/%[2]s/package.json"; then exec "$modules/.bin/%[1]s" "$@"; fi
done
exec npx --yes --prefer-offline --package %[2]s@%[3]s %[1]s "$@"
`

// addLauncher lets scripts call a package manager that npm's registry has in every version.
func (p Provider) addLauncher(out *Provided, t tool, all wants) bool {
	version := t.usual
	if len(all) > 0 {
		version = all[0].Wanted
	}
	parsed, err := semver.NewVersion(version)
	if p.Dir == "" || err != nil || !plainVersion.MatchString(version) {
		return false
	}
	dir := filepath.Join(p.Dir, strings.Join([]string{"npx", t.name, version}, "-"))
	if !hostfs.Exists(dir) && writeLauncher(dir, t.program, fmt.Sprintf(launcher, t.program, t.npm(parsed.Major()), version)) != nil && !hostfs.Exists(dir) {
		return false
	}
	out.Toolchains.Installs = append(out.Toolchains.Installs, dir)
	out.Toolchains.First = append(out.Toolchains.First, dir)
	return true
}

// writeLauncher makes the folder appear whole.
func writeLauncher(dir, name, script string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	part, err := os.MkdirTemp(filepath.Dir(dir), ".part-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(part) }()
	if err := errors.Join(os.WriteFile(filepath.Join(part, name), []byte(script), 0o755), hostfs.MakeReadable(part)); err != nil {
		return err
	}
	return os.Rename(part, dir)
}
