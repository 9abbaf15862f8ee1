package toolchains

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang/manifest"
	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/sandbox/relay"
	"proofmill/internal/sandbox/rootfs"
)

func pythonTools() sandbox.Tools {
	return sandbox.Tools{
		Hints: rootfs.Hints{
			InstallSigns:         []string{"conda-meta"},
			PathVariables:        map[string]string{"PYENV_ROOT": ""},
			Variables:            []string{"PYENV_VERSION"},
			CertificateVariables: []string{"REQUESTS_CA_BUNDLE", "PIP_CERT"},
			CredentialFiles:      []string{".condarc", "pip.conf"},
		},
		Offline: []string{"PIP_RETRIES=0"},
		Managers: []registry.Manager{{
			Kind: "python", Files: []string{"pyproject.toml", "setup.py", "requirements.txt"}, Words: []string{"pip", "pip3", "uv", "poetry"},
			Ask: askIndexes, Check: checkIndex, Add: addIndex, Versions: askedWith("python3", "NAME", `\w[\w.-]*`),
		}},
	}
}

//go:embed pip_settings.py
var pipSettings string

// pip is what "pip install" would use.
type pip struct {
	Index string
	// Files is the host that the stock index links to, if that index is in use.
	Files                 string
	Extra, Links, Trusted []string
	NoIndex               bool
}

// askPip also tries uv's own Python, for a machine that has no other.
func askPip(ctx context.Context) (settings pip, found bool) {
	ask := func(python string) bool {
		return json.Unmarshal([]byte(registry.Output(ctx, nil, python, "-c", pipSettings)), &settings) == nil
	}
	found = ask("python3") || ask(registry.Output(ctx, nil, "uv", "python", "find", "--offline"))
	return settings, found
}

func askIndexes(ctx context.Context) (s registry.Settings) {
	if settings, found := askPip(ctx); found {
		settings.apply(&s)
	}
	applyUV(&s)
	return s
}

func (p pip) apply(s *registry.Settings) {
	index := s.Allow(p.Index)
	if p.Files != "" {
		s.Allow("https://" + p.Files)
	}
	// uv calls its lockfile stale when the index is spelled differently, so the stock one is left to it.
	if p.Files == "" {
		s.Set(index, "UV_DEFAULT_INDEX")
	}
	s.Set(index, "PIP_INDEX_URL")
	s.Set(allowAll(s, p.Extra), "PIP_EXTRA_INDEX_URL", "UV_EXTRA_INDEX_URL")
	s.Set(allowAll(s, p.Links), "PIP_FIND_LINKS")
	s.Set(strings.Join(p.Trusted, " "), "PIP_TRUSTED_HOST")
	for _, source := range slices.Concat([]string{p.Index}, p.Extra) {
		// The relay would insist on a certificate that pip was told not to check.
		address := relay.Address(source)
		host, _, _ := net.SplitHostPort(address)
		if strings.HasPrefix(source, "https:") && (slices.Contains(p.Trusted, host) || slices.Contains(p.Trusted, address)) {
			s.Hosts = append(s.Hosts, address)
		}
	}
	if p.NoIndex {
		s.Set("1", "PIP_NO_INDEX")
	}
}

func allowAll(s *registry.Settings, sources []string) string {
	var allowed []string
	for _, source := range sources {
		allowed = append(allowed, s.Allow(source))
	}
	return strings.Join(allowed, " ")
}

// applyUV takes the indexes of uv's own variables and files, which it has no command to print.
func applyUV(s *registry.Settings) {
	index := cmp.Or(os.Getenv("UV_DEFAULT_INDEX"), os.Getenv("UV_INDEX_URL"))
	var extra []string
	for _, entry := range strings.Fields(os.Getenv("UV_INDEX") + " " + os.Getenv("UV_EXTRA_INDEX_URL")) {
		extra = append(extra, indexName.ReplaceAllString(entry, ""))
	}
	configs := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(os.Getenv("HOME"), ".config"))
	for _, file := range []string{os.Getenv("UV_CONFIG_FILE"), filepath.Join(configs, "uv", "uv.toml"), "/etc/uv/uv.toml"} {
		content, _ := os.ReadFile(file) // most operators have none
		settings := manifest.Read("uv.toml", content)
		listed, _ := settings.Value("index").([]any)
		for _, item := range listed {
			entry, _ := item.(map[string]any)
			address := manifest.Table(entry).String("url")
			if entry["default"] == true {
				index = cmp.Or(index, address)
			} else {
				extra = append(extra, address)
			}
		}
		index = cmp.Or(index, settings.String("index-url"))
		extra = append(extra, settings.Strings("extra-index-url")...)
	}
	s.Set(s.Allow(index), "UV_DEFAULT_INDEX")
	s.Set(allowAll(s, extra), "UV_INDEX")
}

var (
	indexName = regexp.MustCompile(`^[\w.-]+=`)
	// simple ends an index's address. Its files lie beside that folder, not in it.
	simple = regexp.MustCompile(`/\+?simple/?$`)
	// indexDownloads are a project's page and its files.
	indexDownloads = regexp.MustCompile(`^(?:\+?simple/)?[^/]*/?$|\.(?:whl|zip|tar\.gz|tar\.bz2|tgz)(?:\.metadata)?$`)
)

func checkIndex(p registry.Private) error {
	if len(p.Packages) > 0 {
		return errors.New("pip cannot keep an index to some packages; take packages out, and set extra: true if it holds only your own")
	}
	return nil
}

func addIndex(s *registry.Settings, p registry.Private) {
	s.AllowPrivate(p, simple.ReplaceAllString(p.URL, ""), indexDownloads)
	if !p.Extra {
		s.Set(p.URL, "PIP_INDEX_URL", "UV_DEFAULT_INDEX")
		return
	}
	for _, name := range []string{"PIP_EXTRA_INDEX_URL", "UV_INDEX"} {
		s.Set(strings.TrimSpace(p.URL+" "+s.Get(name)), name)
	}
}
