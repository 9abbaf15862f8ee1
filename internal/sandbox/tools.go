package sandbox

import (
	"maps"
	"slices"

	"proofmill/internal/sandbox/registry"
)

// Tools is what the sandbox must know of toolchains to let them work. It knows none by itself.
type Tools struct {
	// InstallSigns are entries that mark the parent of a bin or shims folder as an installation.
	InstallSigns []string
	// PackageFolders are names of folders whose programs need all that lies beside them.
	PackageFolders []string
	// PathVariables name a toolchain: both variable and path are passed in. The value is the default below the home, if any.
	PathVariables map[string]string
	// Variables are passed in as they are.
	Variables []string
	// CertificateVariables name a file of certificates to trust, and ProxyVariables a proxy.
	CertificateVariables, ProxyVariables []string
	// Offline are settings, as NAME=value, for a command that can reach no host. They spare it a tool's waits between tries.
	Offline []string
	// CredentialFiles are masked in every install folder.
	CredentialFiles []string
	// Etc are patterns for the entries of /etc to show.
	Etc []string
	// Above are files for the folder above the checkout, each one folder deep.
	Above    map[string]string
	Managers []registry.Manager
}

// general is what no one toolchain owns.
var general = Tools{
	InstallSigns:         []string{"lib", "libexec"},
	PathVariables:        map[string]string{"SSL_CERT_DIR": ""},
	CertificateVariables: []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"},
	ProxyVariables:       []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"},
	CredentialFiles:      []string{".netrc", ".env", "credentials"},
	// Each costs a mount for every command.
	Etc: []string{
		"alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "os-release", "lsb-release", "debian_version",
		"protocols", "services", "mime.types", "shells", "locale.alias", "fonts",
		"ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates/extracted", "pki/ca-trust", "pki/tls/certs", "crypto-policies",
	},
}

// Plus returns both together.
func (t Tools) Plus(u Tools) Tools {
	return Tools{
		InstallSigns:         slices.Concat(t.InstallSigns, u.InstallSigns),
		PackageFolders:       slices.Concat(t.PackageFolders, u.PackageFolders),
		PathVariables:        union(t.PathVariables, u.PathVariables),
		Variables:            slices.Concat(t.Variables, u.Variables),
		CertificateVariables: slices.Concat(t.CertificateVariables, u.CertificateVariables),
		ProxyVariables:       slices.Concat(t.ProxyVariables, u.ProxyVariables),
		Offline:              slices.Concat(t.Offline, u.Offline),
		CredentialFiles:      slices.Concat(t.CredentialFiles, u.CredentialFiles),
		Etc:                  slices.Concat(t.Etc, u.Etc),
		Above:                union(t.Above, u.Above),
		Managers:             slices.Concat(t.Managers, u.Managers),
	}
}

func union(a, b map[string]string) map[string]string {
	both := map[string]string{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

// WithRegistries returns a Sandbox whose set-ups may also download from private registries.
func (s *Sandbox) WithRegistries(private []registry.Private) *Sandbox {
	granted := *s
	granted.private = private
	return &granted
}

// WithRegistriesClosed returns a Sandbox whose set-ups have only what is cached of its private registries.
func (s *Sandbox) WithRegistriesClosed() *Sandbox {
	var closed []registry.Private
	for _, private := range s.private {
		closed = append(closed, private.Withheld())
	}
	return s.WithRegistries(closed)
}
