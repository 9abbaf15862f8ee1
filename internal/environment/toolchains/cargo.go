package toolchains

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/sandbox/relay"
	"proofmill/internal/sandbox/rootfs"
)

// cargoConfig is the part of Cargo's config that says where crates come from. It has no place for a token.
type cargoConfig struct {
	Source     map[string]*cargoSource `toml:"source,omitempty"`
	Registries map[string]*cargoSource `toml:"registries,omitempty"`
}

type cargoSource struct {
	ReplaceWith   string `toml:"replace-with,omitempty"`
	Registry      string `toml:"registry,omitempty"`
	Index         string `toml:"index,omitempty"`
	Directory     string `toml:"directory,omitempty"`
	LocalRegistry string `toml:"local-registry,omitempty"`
}

func rustTools() sandbox.Tools {
	tools := sandbox.Tools{
		Hints: rootfs.Hints{
			PathVariables:        map[string]string{"RUSTUP_HOME": ".rustup"},
			Variables:            []string{"RUSTUP_TOOLCHAIN"},
			CertificateVariables: []string{"CARGO_HTTP_CAINFO"},
			CredentialFiles:      []string{"credentials.toml"},
		},
		Managers: []registry.Manager{{
			Kind: "cargo", Files: []string{"Cargo.toml"}, Words: []string{"cargo"},
			Ask: askCargo, Versions: askedWith("cargo", "NAME", `\w[\w-]*`),
		}},
	}
	// Cargo takes mirrors only from a file, and looks for one in every folder above the checkout.
	if mirrors, _ := readCargoConfig(); mirrors != "" {
		tools.Above = map[string]string{".cargo/config.toml": mirrors}
	}
	return tools
}

// readCargoConfig returns the mirrors and registries of the operator's Cargo config, without tokens.
func readCargoConfig() (config string, sources []string) {
	home := cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(os.Getenv("HOME"), ".cargo"))
	text, _ := os.ReadFile(filepath.Join(home, "config.toml")) // most operators have none
	var settings cargoConfig
	// Cargo itself complains of a config that does not parse.
	if toml.Unmarshal(text, &settings) != nil {
		return "", nil
	}
	for _, table := range []map[string]*cargoSource{settings.Source, settings.Registries} {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			source := table[name]
			source.Registry, source.Index = registry.WithoutCredentials(source.Registry), registry.WithoutCredentials(source.Index)
			sources = append(sources, cmp.Or(source.Registry, source.Index))
		}
	}
	written, _ := toml.Marshal(settings) // text always encodes
	return string(written), sources
}

func askCargo(ctx context.Context) (s registry.Settings) {
	config, sources := readCargoConfig()
	if !strings.Contains(config, "replace-with") {
		sources = append(sources, defaultCargoIndex(ctx))
	}
	for _, source := range sources {
		index, sparse := strings.CutPrefix(source, "sparse+")
		switch {
		case sparse:
			s.Allow(index)
			s.Allow(cargoDownloads(ctx, index))
		case strings.HasPrefix(index, "http"): // git needs more than downloads
			s.Hosts = append(s.Hosts, relay.Address(index))
		default:
			s.Allow(index)
		}
	}
	return s
}

// defaultCargoIndex learns what Cargo has no stable command to print: it
// gives Cargo a proxy that connects nowhere, and notes what it is asked for.
func defaultCargoIndex(ctx context.Context) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return ""
	}
	asked := make(chan string, 1)
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case asked <- "sparse+https://" + strings.TrimSuffix(r.Host, ":443"):
		default:
		}
		w.WriteHeader(http.StatusForbidden)
	})}
	go func() { _ = server.Serve(listener) }() // it ends when closed
	defer func() { _ = server.Close() }()
	env := []string{"CARGO_HTTP_PROXY=http://" + listener.Addr().String(), "CARGO_NET_RETRY=0", "NO_PROXY=", "no_proxy="}
	fetchAnyCrate(ctx, env)
	select {
	case index := <-asked:
		return index
	default:
		return ""
	}
}

// fetchAnyCrate makes Cargo turn to its index. `cargo info` would need no manifest, but came only with 1.82.
func fetchAnyCrate(ctx context.Context, env []string) {
	const manifest = "[package]\nname = 'probe'\nversion = '0.0.0'\n[lib]\npath = 'lib.rs'\n[dependencies]\nproofmill = '1'\n[workspace]\n"
	dir, err := os.MkdirTemp("", "proofmill-cargo-")
	if err != nil {
		return
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if file := filepath.Join(dir, "Cargo.toml"); os.WriteFile(file, []byte(manifest), 0o600) == nil {
		registry.Output(ctx, env, "cargo", "fetch", "--manifest-path", file)
	}
}

// cargoDownloads returns where an index says that its crates are.
func cargoDownloads(ctx context.Context, index string) string {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(index, "/")+"/config.json", nil)
	if err != nil {
		return ""
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer func() { _ = response.Body.Close() }()
	var config struct{ DL string }
	if json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&config) != nil || !strings.HasPrefix(config.DL, "http") {
		return "" // only the operator's own config may name a local folder
	}
	return config.DL
}
