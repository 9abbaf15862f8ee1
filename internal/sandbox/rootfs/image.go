package rootfs

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	securejoin "github.com/cyphar/filepath-securejoin"

	"proofmill/internal/sandbox/hostfs"
)

// Image is an unpacked container image. Its files are hostile: none of its links is followed on the host.
type Image struct {
	// Name is its reference, with its digest.
	Name string
	Dir  string
	// Env are the variables that it declares, as NAME=value.
	Env []string
}

// usualPath is the PATH of an image that declares none.
const usualPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// maxImagePieces keeps a command line within what bubblewrap takes.
const maxImagePieces = 2500

func (i Image) searchPath() string {
	for _, entry := range slices.Backward(i.Env) {
		if value, found := strings.CutPrefix(entry, "PATH="); found {
			return cmp.Or(value, usualPath)
		}
	}
	return usualPath
}

// stat follows links as a command in the image would. It is nil for a path that is not there.
func (i Image) stat(path string) fs.FileInfo {
	inside, err := securejoin.SecureJoin(i.Dir, path)
	if err != nil {
		return nil
	}
	info, _ := os.Lstat(inside)
	return info
}

// Has reports whether a command in the image finds a path.
func (i Image) Has(path string) bool { return i.stat(path) != nil }

// LookPath returns where the image's PATH has a program, or "".
func (i Image) LookPath(name string) string {
	for _, dir := range filepath.SplitList(i.searchPath()) {
		program := filepath.Join(dir, name)
		if info := i.stat(program); info != nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return program
		}
	}
	return ""
}

// Around lays the image out so that it leaves some paths free. A folder on the way to one is shown entry
// by entry, since nothing can be made in a read-only mount. A link on the way is left out, since
// bubblewrap would follow it while it still sees the host. The mounts' sources are from Dir.
func (i Image) Around(taken []string) (plan Plan, err error) {
	for folders := []string{"/"}; len(folders) > 0; folders = folders[1:] {
		entries, err := os.ReadDir(filepath.Join(i.Dir, folders[0]))
		if err != nil {
			return plan, err
		}
		if len(plan.Links)+len(plan.Mounts)+len(entries) > maxImagePieces {
			return plan, fmt.Errorf("the image's %s has too many entries to mount something among them", folders[0])
		}
		for _, entry := range entries {
			path := filepath.Join(folders[0], entry.Name())
			switch {
			case slices.Contains(taken, path):
			case slices.ContainsFunc(taken, func(target string) bool { return hostfs.Within(target, path) }):
				if entry.IsDir() {
					folders = append(folders, path)
				}
			case entry.Type() == fs.ModeSymlink:
				target, err := os.Readlink(filepath.Join(i.Dir, path))
				if err != nil {
					return plan, err
				}
				plan.Links = append(plan.Links, Mount{Source: target, Target: path})
			default:
				plan.Mounts = append(plan.Mounts, Mount{Source: path, Target: path})
			}
		}
	}
	return plan, nil
}

// InImage returns an FS with an image in place of the host's programs. Of the host it keeps the mounts that the operator lists.
func (v FS) InImage(image Image) FS {
	v.image, v.paths, v.env, v.searchPath = &image, nil, image.Env, image.searchPath()
	v.add(processors)
	for _, path := range v.listed {
		v.add(path)
	}
	return v
}

// Image is nil if commands see the host's programs.
func (v FS) Image() *Image { return v.image }

// besideImage narrows an installation to the part around one of its programs that the image lacks,
// so that an agent in the host's /usr/local does not hide the image's.
func (v FS) besideImage(install, program string) string {
	if v.image == nil || install == "" {
		return install
	}
	for name := range strings.SplitSeq(strings.TrimPrefix(program, install+"/"), "/") {
		if !v.image.Has(install) {
			break
		}
		install = filepath.Join(install, name)
	}
	return install
}
