// Package image pulls container images and unpacks them, with no daemon.
//
// It contacts only a registry that the operator allows, and runs nothing of an image's. An image is kept
// by its digest, and is handed out only for a name and credentials with which its registry gave it.
package image

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"

	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/sandbox/rootfs"
	"proofmill/internal/text/markdown"
	"proofmill/internal/text/usertext"
)

// tagAge is how long a tag is believed to name the same image.
const tagAge = 5 * time.Minute

// Error is why an image cannot be used.
type Error struct {
	Image string
	// Cause is a clause in Markdown, and Remedy a sentence.
	Cause, Remedy string
}

func (e *Error) Error() string {
	return fmt.Sprintf("The image %s cannot be used: %s.", markdown.Code(usertext.Clip(e.Image, 300)), e.Cause)
}

// Puller is safe for concurrent use, also by several processes.
type Puller struct {
	sandbox.ImagePolicy
	// Announce is told of each download as it starts.
	Announce func(what string)
}

// Pull returns an image, from the disk if it is there. Unless ctx ends, its error is an *Error.
func (p Puller) Pull(ctx context.Context, reference string) (rootfs.Image, error) {
	image, err := p.pull(ctx, reference)
	if err == nil || ctx.Err() != nil {
		return image, ctx.Err()
	}
	refusal, worded := errors.AsType[*Error](err)
	if !worded {
		refusal = &Error{
			Cause:  "pulling it failed with " + markdown.Code(usertext.Clip(registry.Scrubbed(err.Error()), 300)),
			Remedy: "Check its name and its registry. The operator can give a password under `sandbox.registries`.",
		}
	}
	refusal.Image = reference
	return image, refusal
}

func (p Puller) pull(ctx context.Context, reference string) (rootfs.Image, error) {
	ref, err := name.ParseReference(reference)
	if err != nil || path.Clean(ref.Context().Name()) != ref.Context().Name() { // ".." would lead out of what is allowed
		return rootfs.Image{}, &Error{Cause: "that is no image's name", Remedy: "Write it like `registry.example/team/ci:3`."}
	}
	login, allowed := p.admit(ref.Context())
	if !allowed || p.Dir == "" {
		return rootfs.Image{}, &Error{
			Cause:  "the operator does not allow it",
			Remedy: "The operator can list " + markdown.Code(ref.Context().Name()) + ", or its registry, under `sandbox.image_registries`.",
		}
	}
	digest := p.recall(ref, login)
	if !p.store().has(digest) {
		if digest, err = p.download(ctx, ref, login); err != nil {
			return rootfs.Image{}, err
		}
		if err := errors.Join(p.remember(ref, login, digest), p.remember(ref.Context().Digest(digest), login, digest)); err != nil {
			return rootfs.Image{}, err
		}
	}
	image, err := p.store().open(digest)
	image.Name = withoutDigest(reference) + "@" + digest
	return image, err
}

// Pinned returns root if that is what a reference was once found to name, and else the reference.
func Pinned(reference, root string) (_ string, pinned bool) {
	if root == reference || strings.HasPrefix(root, reference+"@") {
		return root, true
	}
	return reference, false
}

func withoutDigest(reference string) string {
	rest, _, _ := strings.Cut(reference, "@")
	return rest
}

// admit also returns the credentials for a repository of images. Their TokenFile is empty if there are none.
func (p Puller) admit(repository name.Repository) (login registry.Private, allowed bool) {
	for _, private := range p.Private {
		if _, prefix, _ := strings.Cut(private.URL, "://"); private.Kind == registry.Images && covers(prefix, repository) {
			return private, true
		}
	}
	for _, prefix := range p.Allowed {
		allowed = allowed || covers(prefix, repository)
	}
	return login, allowed
}

// covers reports whether a registry, with an optional start of a name, holds a repository.
func covers(prefix string, repository name.Repository) bool {
	host, start, _ := strings.Cut(strings.TrimSuffix(prefix, "/"), "/")
	allowed, err := name.NewRegistry(host) // which knows Docker Hub's two names
	return err == nil && strings.EqualFold(allowed.RegistryStr(), repository.RegistryStr()) &&
		(start == "" || strings.HasPrefix(repository.RepositoryStr()+"/", start+"/"))
}

func (p Puller) store() store { return store(p.Dir) }

// note is the file that holds the digest which a registry gave for a name, to some credentials.
func (p Puller) note(ref name.Reference, login registry.Private) string {
	return filepath.Join(p.Dir, notes, fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, ref.Name(), login.Username, login.TokenFile))))
}

func (p Puller) remember(ref name.Reference, login registry.Private, digest string) error {
	return errors.Join(os.MkdirAll(filepath.Join(p.Dir, notes), 0o700), os.WriteFile(p.note(ref, login), []byte(digest), 0o600))
}

func (p Puller) recall(ref name.Reference, login registry.Private) (digest string) {
	_, fixed := ref.(name.Digest)
	if !fixed && olderThan(p.note(ref, login), tagAge) {
		return ""
	}
	content, _ := os.ReadFile(p.note(ref, login)) // without it, the registry is asked
	return string(content)
}
