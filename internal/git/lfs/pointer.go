// Package lfs reads Git LFS pointers, and fetches the content that they name. Content is stored only if it has the pointer's digest.
package lfs

import (
	"path/filepath"
	"regexp"
	"strconv"
)

// File is a file whose content Git LFS keeps.
type File struct {
	Path string `json:"-"`
	OID  string `json:"oid"`
	Size int64  `json:"size"`
}

// MayBePointer reports whether a blob has about the size that every pointer has.
func MayBePointer(size int64) bool { return size >= 120 && size <= 160 }

var pointer = regexp.MustCompile(`\Aversion https://git-lfs\.github\.com/spec/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize (\d{1,15})\s*\z`)

// ReadPointer returns the file that a pointer names, with no Path.
func ReadPointer(text []byte) (File, bool) {
	match := pointer.FindSubmatch(text)
	if match == nil {
		return File{}, false
	}
	size, _ := strconv.ParseInt(string(match[2]), 10, 64) // it is short enough
	return File{OID: string(match[1]), Size: size}, true
}

// In is the path of the file's content in a git folder.
func (f File) In(gitDir string) string {
	return filepath.Join(gitDir, "lfs", "objects", f.OID[:2], f.OID[2:4], f.OID)
}
