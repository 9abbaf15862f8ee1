package sandbox

import (
	"errors"
	"os"

	"proofmill/internal/sandbox/hostfs"
	"proofmill/internal/sandbox/network"
	"proofmill/internal/sandbox/registry"
)

// Model is served on the sandbox's loopback.
type Model = network.Model

func (s *Sandbox) openLink(c Command, sources registry.Settings) *network.Link {
	return network.Open(network.Options{
		Setup: c.Network == Setup, TestHosts: s.cfg.TestHosts, SetupHosts: s.cfg.SetupHosts, PrivateHosts: s.cfg.PrivateHosts,
		Sources: sources, Confined: s.confined(), ProxyVariables: s.cfg.Tools.ProxyVariables, Offline: s.cfg.Tools.Offline,
		Trust: s.trust, Model: c.Model, OnRefused: c.OnRefused,
	})
}

// prepareDownloads writes what a set-up needs to use its registries, and returns the variables that lead there.
func (b *Box) prepareDownloads(link *network.Link) (env []string, err error) {
	for name, text := range link.HomeFiles() {
		err = errors.Join(err, b.WriteFile(Home, name, []byte(text)))
	}
	if err != nil {
		return nil, err
	}
	certificates, err := link.Certificates()
	if certificates == nil || err != nil {
		return nil, err
	}
	const name = "certificates.pem"
	bundle := b.path("etc", name)
	if err := errors.Join(os.WriteFile(bundle, certificates, 0o644), hostfs.MakeReadable(bundle)); err != nil {
		return nil, err
	}
	if b.sandbox.confined() {
		bundle = "/run/etc/" + name
	}
	for _, variable := range b.sandbox.cfg.Tools.CertificateVariables {
		env = append(env, variable+"="+bundle)
	}
	return env, nil
}
