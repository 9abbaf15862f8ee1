package provision

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"proofmill/internal/environment"
	"proofmill/internal/sandbox"
)

// glibcLoaders are where conda-forge's builds look for their loader.
var glibcLoaders = []string{"/lib64/ld-linux-x86-64.so.2", "/lib/ld-linux-aarch64.so.1"}

// root is the root folder that commands get: an image, or with a nil Sandbox the host.
type root struct{ *sandbox.Sandbox }

func (r root) isImage() bool { return r.Sandbox != nil && r.Image() != nil }

func (r root) title() string {
	if r.isImage() {
		return "the image"
	}
	return "this host"
}

func (r root) hasProgram(name string) bool {
	if r.isImage() {
		return r.Image().LookPath(name) != ""
	}
	return environment.HasProgram(name)
}

// runsInstalls is false of an image such as Alpine.
func (r root) runsInstalls() bool {
	return !r.isImage() || slices.ContainsFunc(glibcLoaders, r.Image().Has)
}

// current is what commands get if nothing is chosen. An image's programs are asked in the sandbox, and its servers are not used.
func (r root) current(ctx context.Context, t tool) installation {
	if !r.isImage() {
		return t.onPath(ctx)
	}
	program := r.Image().LookPath(t.program)
	if _, isToolchain := tools[t.name]; !isToolchain || program == "" {
		return installation{}
	}
	said, _ := environment.Ask(ctx, r.Sandbox, program, cmp.Or(t.flag, "--version")) // one that does not run has no version
	return t.withVersion(installation{bin: filepath.Dir(program)}, said)
}
