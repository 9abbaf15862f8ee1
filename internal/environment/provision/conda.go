package provision

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/gofrs/flock"

	"proofmill/internal/environment"
	"proofmill/internal/sandbox/hostfs"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/text/markdown"
)

// Installer is the operator's program that installs from conda-forge. It is never downloaded.
const Installer = "micromamba"

const (
	// completeMark is written last, so an install that was cut short is never used.
	completeMark = ".proofmill-complete"
	installLimit = 20 * time.Minute
	// listAge is how long a package's list of versions is believed.
	listAge = 24 * time.Hour
	// failureAge keeps each step of a run from waiting for the same failure.
	failureAge = 10 * time.Minute
)

// refusal is a sentence for people, which says why a version was not installed.
type refusal string

func (r refusal) Error() string { return string(r) }

// installed lists the folders of a tool's complete installs.
func (p Provider) installed(t tool) (roots []string) {
	entries, _ := os.ReadDir(p.Dir) // nothing may have been installed yet
	for _, entry := range entries {
		version, ours := strings.CutPrefix(entry.Name(), t.folder()+"-")
		if root := filepath.Join(p.Dir, entry.Name()); ours && plainVersion.MatchString(version) && hostfs.Exists(filepath.Join(root, completeMark)) {
			roots = append(roots, root)
		}
	}
	return roots
}

// install gets the best version that conda-forge has. Its error is a refusal.
func (p Provider) install(ctx context.Context, t tool, all wants) (installation, error) {
	switch {
	case p.Dir == "" || t.conda == "":
		return installation{}, refusal("")
	case !p.root().runsInstalls():
		return installation{}, refusal("The image has no glibc, which the builds of conda-forge need.")
	case !p.MayDownload:
		return installation{}, refusal("The operator has turned installing off.")
	case !environment.HasProgram(Installer):
		return installation{}, refusal("With micromamba on its PATH, proofmill would look for it on conda-forge.")
	}
	root, err := p.installLocked(ctx, t, all)
	if _, refused := errors.AsType[refusal](err); refused {
		return installation{}, err
	}
	if err != nil {
		return installation{}, refusal("Installing it failed: " + markdown.Code(err.Error()) + ".")
	}
	found, runs := t.at(ctx, root, true)
	if !runs || !all.metBy(found) {
		return installation{}, refusal("The build from conda-forge does not run here as that version.")
	}
	return found, nil
}

// installLocked holds one lock for all installs, since they share micromamba's cache of packages.
func (p Provider) installLocked(ctx context.Context, t tool, all wants) (root string, err error) {
	if err := os.MkdirAll(p.notes(), 0o700); err != nil {
		return "", err
	}
	// A list that is still fresh may settle the matter, without a wait for another run's install.
	versions, listed := p.recall(t.conda+".versions", listAge)
	if _, found := t.best(all, offers(versions)); listed && !found {
		return "", errNoSuchVersion
	}
	lock := flock.New(filepath.Join(p.notes(), "lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if versions, err = p.versionsOf(ctx, t.conda); err != nil {
		return "", err
	}
	offer, found := t.best(all, offers(versions))
	if !found {
		return "", errNoSuchVersion
	}
	root = filepath.Join(p.Dir, t.folder()+"-"+offer.version.Original())
	if hostfs.Exists(filepath.Join(root, completeMark)) {
		return root, nil
	}
	return root, p.unlessFailedLately(ctx, filepath.Base(root), func() error { return p.create(ctx, t, offer.version, root) })
}

const errNoSuchVersion = refusal("There is no such version on conda-forge.")

func offers(versions string) (found []installation) {
	for _, text := range strings.Fields(versions) {
		if version, err := semver.NewVersion(text); err == nil && plainVersion.MatchString(text) {
			found = append(found, installation{version: version})
		}
	}
	return found
}

func (p Provider) versionsOf(ctx context.Context, name string) (string, error) {
	versions, listed := p.recall(name+".versions", listAge)
	if listed {
		return versions, nil
	}
	err := p.unlessFailedLately(ctx, name, func() error {
		output, err := p.micromamba(ctx, "search", "--json", name)
		if err != nil {
			return err
		}
		var found struct {
			Result struct{ Pkgs []struct{ Version string } }
		}
		if err := json.Unmarshal(output, &found); err != nil {
			return fmt.Errorf("read micromamba's list of versions: %w", err)
		}
		for _, build := range found.Result.Pkgs {
			versions += build.Version + "\n"
		}
		if versions == "" { // which is also how micromamba answers when it is offline
			return errors.New("micromamba found no package " + name)
		}
		return os.WriteFile(filepath.Join(p.notes(), name+".versions"), []byte(versions), 0o600)
	})
	return versions, err
}

func (p Provider) create(ctx context.Context, t tool, version *semver.Version, root string) error {
	p.Announce(fmt.Sprintf("%s %s from conda-forge", t.conda, version.Original()))
	spec := t.conda + "==" + version.Original()
	if t.suits != nil && len(t.extras) > 0 { // an extension is built for only some releases of a series
		spec = fmt.Sprintf("%s=%d", t.conda, version.Major())
	}
	args := append([]string{"create", "--yes", "--quiet", "--prefix", root, spec}, t.extras...)
	if t.alone {
		args = append(args, "--no-deps")
	}
	if err := hostfs.RemoveTree(root); err != nil {
		return err
	}
	if _, err := p.micromamba(ctx, args...); err != nil {
		return errors.Join(err, hostfs.RemoveTree(root))
	}
	if err := hostfs.MakeReadable(root); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(root, completeMark), nil, 0o644)
}

// passedOn are the variables that micromamba gets. Packages' own scripts run with them, so the service's keys stay out.
var passedOn = regexp.MustCompile(`(?i)^(?:PATH|HOME|TMPDIR|CONDARC|MAMBARC|\w*_PROXY|SSL_CERT_\w+|\w+_CA_BUNDLE|(?:MAMBA|CONDA)_SSL_\w+)=`)

func (p Provider) micromamba(ctx context.Context, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, installLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, Installer, append(args, "--override-channels", "--channel", "conda-forge")...)
	cache := filepath.Join(p.notes(), "cache")
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool { return !passedOn.MatchString(entry) }),
		"MAMBA_ROOT_PREFIX="+cache, "CONDA_PKGS_DIRS="+filepath.Join(cache, "pkgs"), "XDG_CACHE_HOME="+cache, "MAMBA_REGISTER_ENVS=false")
	var complaints bytes.Buffer
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = p.notes(), &complaints, time.Second
	output, err := cmd.Output()
	if said := strings.TrimSpace(complaints.String()); err != nil && said != "" {
		// A mirror's address may hold a password.
		err = fmt.Errorf("%.200s", registry.Scrubbed(said[strings.LastIndex(said, "\n")+1:]))
	}
	return output, err
}

// notes is the folder of all that is no install.
func (p Provider) notes() string { return filepath.Join(p.Dir, "micromamba") }

func (p Provider) recall(name string, age time.Duration) (text string, fresh bool) {
	file := filepath.Join(p.notes(), name)
	if info, err := os.Stat(file); err != nil || time.Since(info.ModTime()) > age {
		return "", false
	}
	content, err := os.ReadFile(file)
	return string(content), err == nil && len(content) > 0
}

func (p Provider) unlessFailedLately(ctx context.Context, name string, try func() error) error {
	if cause, failed := p.recall(name+".failed", failureAge); failed {
		return errors.New(cause)
	}
	err := try()
	if err != nil && ctx.Err() == nil {
		_ = os.WriteFile(filepath.Join(p.notes(), name+".failed"), []byte(err.Error()), 0o600) // without it, the next step tries again
	}
	return err
}
