package network

import (
	"crypto/x509"
	"encoding/pem"
	"os"
	"runtime"
	"slices"

	"proofmill/internal/sandbox/egress"
	"proofmill/internal/sandbox/hostfs"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/sandbox/relay"
)

// systemBundles are where systems keep the certificates that they trust.
var systemBundles = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}

// Trust is what the system and any of the operator's tools trust: the relay acts for them all.
type Trust struct {
	bundle []byte
	pool   *x509.CertPool
}

// ReadTrust reads the system's certificates, and those in the files that some variables name.
func ReadTrust(variables []string) Trust {
	paths := slices.Clone(systemBundles)
	for _, name := range variables {
		paths = append(paths, os.Getenv(name))
	}
	for i, path := range paths {
		paths[i] = hostfs.Resolve(path)
	}
	var t Trust
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		content, _ := os.ReadFile(path) // most are not there
		t.bundle = append(t.bundle, certificatesOnly(content)...)
	}
	t.pool, _ = x509.SystemCertPool()
	if t.pool == nil {
		t.pool = x509.NewCertPool()
	}
	t.pool.AppendCertsFromPEM(t.bundle)
	return t
}

// certificatesOnly leaves out a private key that shares the file.
func certificatesOnly(content []byte) (kept []byte) {
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			kept = append(kept, pem.EncodeToMemory(block)...)
		}
	}
	return kept
}

// split returns the sources that go through the relay, and the hosts that are reached as they are.
func split(settings registry.Settings) (relayed []relay.Source, hosts []string) {
	hosts = settings.Hosts
	for _, source := range settings.Sources {
		// On macOS many tools take certificates only from the system, so as little as can be is relayed.
		if runtime.GOOS != "linux" && source.Authorization == nil {
			hosts = append(hosts, relay.Address(source.URL))
		} else {
			relayed = append(relayed, source)
		}
	}
	return relayed, hosts
}

// openRelay gives the relay a way out of its own, since a registry may redirect to any public host.
func (n *Link) openRelay(sources []relay.Source) {
	private := slices.Clone(n.options.PrivateHosts)
	for _, source := range sources {
		address := relay.Address(source.URL)
		if source.Authorization != nil { // the operator wrote this very address into the config
			private = append(private, address)
		}
		private = append(private, egress.Spelled([]string{address})...)
	}
	n.fetcher = egress.NewEgress(egress.Policy{AnyHost: true, Private: private}, n.refuse)
	n.fetcher.Trust(n.options.Trust().pool)
	n.relay = &relay.Relay{Sources: sources, Aliases: n.options.Sources.Aliases, Transport: n.fetcher, Refused: n.refuse}
}

// relays reports whether the relay answers for an address. A host that is allowed outright is left alone, unless it needs credentials.
func (n *Link) relays(address string) bool {
	if n.relay == nil {
		return false
	}
	covered, private := n.relay.Covers(address)
	return private || covered && !n.egress.Allows(address)
}

// HomeFiles point a set-up's tools to its registries.
func (n *Link) HomeFiles() map[string]string { return n.options.Sources.HomeFiles }

// Certificates are all that a set-up must trust, the relay's own first. There are none without a relay.
func (n *Link) Certificates() ([]byte, error) {
	if n.relay == nil {
		return nil, nil
	}
	own, err := n.relay.Certificate()
	return slices.Concat(own, n.options.Trust().bundle), err
}
