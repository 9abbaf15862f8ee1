package toolchains

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/mod/module"

	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/sandbox/rootfs"
)

func goTools() sandbox.Tools {
	return sandbox.Tools{
		Hints: rootfs.Hints{
			InstallSigns:  []string{"pkg/tool"},
			PathVariables: map[string]string{"GOROOT": ""},
			Variables:     []string{"GOTOOLCHAIN"},
		},
		Managers: []registry.Manager{{
			Kind: "go", Files: []string{"go.mod", "go.work"}, Words: []string{"go"},
			Ask: askProxies, Check: checkProxy, Add: addProxy, Versions: askedWith("go", "MODULE", `\w[\w-]*\.[\w.-]+(?:/\w[\w.~-]*)*`),
		}},
	}
}

var proxyEntry = regexp.MustCompile(`[^,|]+`)

func askProxies(ctx context.Context) (s registry.Settings) {
	var env struct{ GOPROXY, GOSUMDB, GONOSUMDB string }
	if json.Unmarshal([]byte(registry.Output(ctx, nil, "go", "env", "-json", "GOPROXY", "GOSUMDB", "GONOSUMDB")), &env) != nil {
		return s
	}
	proxies := proxyEntry.ReplaceAllStringFunc(env.GOPROXY, func(entry string) string {
		if entry != "direct" && entry != "off" && !strings.Contains(entry, "://") {
			entry = "https://" + entry
		}
		return s.Allow(entry)
	})
	s.Set(proxies, "GOPROXY")
	s.Set(env.GONOSUMDB, "GONOSUMDB")
	// GOSUMDB is "off", or NAME[+KEY] [URL].
	key, address, hasURL := strings.Cut(env.GOSUMDB, " ")
	name, _, _ := strings.Cut(key, "+")
	if hasURL {
		key += " " + s.Allow(address)
	} else if name != "off" {
		s.Allow("https://" + name)
	}
	s.Set(key, "GOSUMDB")
	return s
}

// proxyDownloads are the paths of the module proxy protocol.
var proxyDownloads = regexp.MustCompile(`/@v/[^/]+$|/@latest$|^sumdb/`)

func checkProxy(p registry.Private) error {
	if p.Extra {
		return errors.New("a Go proxy is always asked before the usual ones; take extra out")
	}
	for _, prefix := range p.Packages {
		if module.CheckImportPath(strings.TrimSuffix(prefix, "/*")) != nil {
			return fmt.Errorf("%q is not the start of a module's path; write it like example.com/acme", prefix)
		}
	}
	return nil
}

// addProxy has Go ask the private proxy first. The public checksum database cannot know its modules.
func addProxy(s *registry.Settings, p registry.Private) {
	s.AllowPrivate(p, p.URL, proxyDownloads)
	s.Set(p.URL+","+cmp.Or(s.Get("GOPROXY"), "off"), "GOPROXY")
	s.Set(strings.Trim(s.Get("GONOSUMDB")+","+strings.Join(p.Packages, ","), ","), "GONOSUMDB")
}
