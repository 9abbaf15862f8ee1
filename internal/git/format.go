package git

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// format is the hash that names a repository's objects. Repositories that share objects must have the same.
type format string

const (
	sha1Format   format = "sha1"
	sha256Format format = "sha256"
)

var asksForSHA256 = regexp.MustCompile(`(?im)^\s*objectformat\s*=\s*"?sha256\b`)

// formatOf reads a git folder's config as text, since a user's may name programs to run.
func formatOf(gitDir string) format {
	config, _ := os.ReadFile(filepath.Join(gitDir, "config")) // a new mirror has none
	if asksForSHA256.Match(config) {
		return sha256Format
	}
	return sha1Format
}

// config starts the config file of a repository in this format.
func (f format) config() string {
	if f == sha256Format {
		return "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	return "[core]\nrepositoryformatversion = 0\n"
}

// noID is the id that stands for no object.
func (f format) noID() string {
	if f == sha256Format {
		return strings.Repeat("0", 64)
	}
	return strings.Repeat("0", 40)
}

var mismatch = regexp.MustCompile(`mismatched algorithms: client \w+; server (sha1|sha256)\b`)

// formatAskedFor returns the forge's format if a fetch failed for want of it.
func formatAskedFor(err error) (format, bool) {
	if err == nil {
		return "", false
	}
	match := mismatch.FindStringSubmatch(err.Error())
	if match == nil {
		return "", false
	}
	return format(match[1]), true
}

// useFormat empties a mirror that has the other format. The mirror must be locked.
func (m Mirror) useFormat(f format) (err error) {
	if formatOf(m.Dir) == f {
		return nil
	}
	for _, name := range []string{"refs", "packed-refs", "shallow", "objects"} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(m.Dir, name)))
	}
	if err != nil {
		return err
	}
	return m.configure(f)
}
