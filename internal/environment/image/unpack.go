package image

import (
	"archive/tar"
	"errors"
	"io"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/opencontainers/umoci/oci/layer"

	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/hostfs"
)

// entryCost is what an entry counts for besides its content, so that empty files are bounded too.
const entryCost = 4096

func tooLarge(limit sandbox.Size) error {
	return &Error{Cause: "it is larger than " + limit.String(), Remedy: "Use a smaller one, or have the operator raise `sandbox.limits.image`."}
}

// unpacker lays layers over one another in a folder. What a later one deletes still counts towards the limit.
type unpacker struct {
	root        string
	limit, used sandbox.Size
}

func unpack(image v1.Image, root string, limit sandbox.Size) error {
	layers, err := image.Layers()
	if err != nil {
		return err
	}
	u := unpacker{root: root, limit: limit}
	for _, each := range layers {
		stream, err := each.Uncompressed()
		if err != nil {
			return err
		}
		if err := errors.Join(u.apply(stream), stream.Close()); err != nil {
			return err
		}
	}
	return hostfs.MakeReadable(root)
}

func (u *unpacker) apply(stream io.Reader) error {
	bounded := &io.LimitedReader{R: stream, N: int64(u.limit)}
	err := u.extract(tar.NewReader(bounded))
	if err == nil { // a layer's digest is checked only at its very end
		_, err = io.Copy(io.Discard, bounded)
	}
	if bounded.N == 0 {
		return tooLarge(u.limit)
	}
	return err
}

// keptTypes leave out devices and pipes.
var keptTypes = []byte{tar.TypeReg, tar.TypeDir, tar.TypeSymlink, tar.TypeLink}

func (u *unpacker) extract(archive *tar.Reader) error {
	extractor := layer.NewTarExtractor(&layer.UnpackOptions{OnDiskFormat: layer.DirRootfs{MapOptions: layer.MapOptions{Rootless: true}}})
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if header.Size > int64(u.limit-u.used-entryCost) {
			return tooLarge(u.limit)
		}
		u.used += sandbox.Size(max(header.Size, 0) + entryCost)
		if slices.Contains(keptTypes, header.Typeflag) {
			if err := extractor.UnpackEntry(u.root, plain(header), archive); err != nil {
				return err
			}
		}
	}
}

// plain drops an entry's owner, attributes and special bits, and lets the sandbox's user read what the image's root could.
func plain(header *tar.Header) *tar.Header {
	mode := int64(0o644)
	if header.Typeflag == tar.TypeDir || header.Mode&0o111 != 0 {
		mode = 0o755
	}
	return &tar.Header{Typeflag: header.Typeflag, Name: header.Name, Linkname: header.Linkname, Size: header.Size, ModTime: header.ModTime, Mode: mode}
}
