package image

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"proofmill/internal/sandbox/egress"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/text/markdown"
	"proofmill/internal/text/usertext"
)

const (
	// answerLimit is how long a registry may take to say what a name stands for.
	answerLimit = time.Minute
	pullLimit   = 30 * time.Minute
	// maxConfig bounds the part of an image that is read into memory.
	maxConfig = 4 << 20
)

// download asks the registry what a name stands for, and unpacks that unless it is kept already.
func (p Puller) download(ctx context.Context, ref name.Reference, login registry.Private) (digest string, err error) {
	auth, err := credentials(login)
	if err != nil {
		return "", err
	}
	// A registry sends its clients on to other hosts for tokens and layers, but must not send them into the operator's network.
	way := egress.NewEgress(egress.Policy{AnyHost: true, Private: append([]string{ref.Context().RegistryStr()}, p.PrivateHosts...)}, func(string) {})
	defer way.Close()
	ctx, cancel := context.WithTimeout(ctx, pullLimit)
	defer cancel()
	silence := time.AfterFunc(answerLimit, cancel)
	found, err := remote.Get(ref, remote.WithContext(ctx), remote.WithTransport(way), remote.WithAuth(auth),
		remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	if !silence.Stop() {
		return "", &Error{Cause: "its registry does not answer", Remedy: "Try again once it does."}
	}
	if err != nil {
		return "", err
	}
	digest = found.Digest.String()
	return digest, p.store().add(ctx, digest, func(root string) (env []string, err error) {
		image, err := found.Image()
		if err != nil {
			return nil, err
		}
		if env, err = p.examine(image); err != nil {
			return nil, err
		}
		p.Announce(ref.String())
		return env, unpack(image, root, p.MaxSize)
	})
}

// credentials never come from the Docker settings of whoever runs proofmill.
func credentials(login registry.Private) (authn.Authenticator, error) {
	if login.TokenFile == "" {
		return authn.Anonymous, nil
	}
	token, err := login.Token()
	if login.Username == "" {
		return &authn.Bearer{Token: token}, err
	}
	return &authn.Basic{Username: login.Username, Password: token}, err
}

// examine refuses what it can before any layer is downloaded, and returns the image's variables.
func (p Puller) examine(image v1.Image) (env []string, err error) {
	manifest, err := image.Manifest()
	if err != nil {
		return nil, err
	}
	if size := manifest.Config.Size; size < 0 || size > maxConfig {
		return nil, fmt.Errorf("its config has %d bytes", size)
	}
	left := int64(p.MaxSize)
	for _, layer := range manifest.Layers {
		if left -= layer.Size; layer.Size < 0 || left < 0 {
			return nil, tooLarge(p.MaxSize)
		}
	}
	config, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	if built, here := config.OS+"/"+config.Architecture, "linux/"+runtime.GOARCH; built != here && built != "/" {
		return nil, &Error{Cause: "it is built for " + markdown.Code(usertext.Clip(built, 40)) + ", and this host is " + here, Remedy: "Name an image for this host."}
	}
	return config.Config.Env, nil
}
