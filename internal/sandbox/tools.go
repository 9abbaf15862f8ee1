package sandbox

import (
	"maps"
	"slices"

	"proofmill/internal/sandbox/registry"
	"proofmill/internal/sandbox/rootfs"
)

// Tools is what the sandbox must know of toolchains to let them work. It knows none by itself.
type Tools struct {
	rootfs.Hints
	// ProxyVariables name a proxy.
	ProxyVariables []string
	// Offline are settings, as NAME=value, for a command that can reach no host. They spare it a tool's waits between tries.
	Offline []string
	// Above are files for the folder above the checkout, each one folder deep.
	Above map[string]string
	// Managers say where set-up may download from.
	Managers []registry.Manager
}

// general is what no one toolchain owns.
var general = Tools{
	Hints: rootfs.Hints{
		InstallSigns:         []string{"lib", "libexec"},
		PathVariables:        map[string]string{"SSL_CERT_DIR": ""},
		CertificateVariables: []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"},
		CredentialFiles:      []string{".netrc", ".env", "credentials"},
		// Each costs a mount for every command.
		Etc: []string{
			"alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "os-release", "lsb-release", "debian_version",
			"protocols", "services", "mime.types", "shells", "locale.alias", "fonts",
			"ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates/extracted", "pki/ca-trust", "pki/tls/certs", "crypto-policies",
		},
	},
	ProxyVariables: []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"},
}

// Plus returns both together.
func (t Tools) Plus(u Tools) Tools {
	return Tools{
		Hints: rootfs.Hints{
			InstallSigns:         slices.Concat(t.InstallSigns, u.InstallSigns),
			PackageFolders:       slices.Concat(t.PackageFolders, u.PackageFolders),
			Programs:             slices.Concat(t.Programs, u.Programs),
			PathVariables:        union(t.PathVariables, u.PathVariables),
			Variables:            slices.Concat(t.Variables, u.Variables),
			CertificateVariables: slices.Concat(t.CertificateVariables, u.CertificateVariables),
			CredentialFiles:      slices.Concat(t.CredentialFiles, u.CredentialFiles),
			Etc:                  slices.Concat(t.Etc, u.Etc),
		},
		ProxyVariables: slices.Concat(t.ProxyVariables, u.ProxyVariables),
		Offline:        slices.Concat(t.Offline, u.Offline),
		Above:          union(t.Above, u.Above),
		Managers:       slices.Concat(t.Managers, u.Managers),
	}
}

func union(a, b map[string]string) map[string]string {
	both := map[string]string{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

// WithToolchains returns a Sandbox whose commands get these toolchains, in place of any that were chosen before.
func (s *Sandbox) WithToolchains(chosen rootfs.Toolchains) *Sandbox {
	equipped := *s
	equipped.root = s.host.Choose(chosen)
	return &equipped
}

// Installs returns the folder for toolchains, and whether the operator lets any be downloaded into it.
func (s *Sandbox) Installs() (dir string, allowed bool) {
	return s.cfg.Installs, !s.cfg.HostToolchainsOnly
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
