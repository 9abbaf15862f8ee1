package toolchains

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/sandbox/relay"
	"proofmill/internal/sandbox/rootfs"
)

func nodeTools() sandbox.Tools {
	return sandbox.Tools{
		Hints: rootfs.Hints{
			InstallSigns:         []string{"tools/image"}, // Volta's
			PackageFolders:       []string{"node_modules"},
			PathVariables:        map[string]string{"VOLTA_HOME": "", "PLAYWRIGHT_BROWSERS_PATH": ""},
			CertificateVariables: []string{"NODE_EXTRA_CA_CERTS"},
			CredentialFiles:      []string{"etc/npmrc", "local/etc/npmrc", ".npmrc"},
		},
		ProxyVariables: []string{"YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"},
		Offline:        []string{"npm_config_fetch_retries=0"},
		Managers: []registry.Manager{{
			Kind: "npm", Installed: "node_modules",
			Files: []string{"package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"},
			Words: []string{"npm", "npx", "pnpm", "yarn", "corepack", "bun"},
			Ask:   askRegistries, Check: checkRegistry, Add: addRegistry, Inspect: aliasLockedRegistries,
			Versions: askedWith("npm", "NAME", `(?:@\w[\w.-]*/)?\w[\w.-]*`),
		}},
	}
}

const registryVariable = "npm_config_registry"

func askRegistries(ctx context.Context) (s registry.Settings) {
	// npm leaves credentials out of this listing.
	var config map[string]any
	_ = json.Unmarshal([]byte(registry.Output(ctx, nil, "npm", "config", "list", "--json", "--no-update-notifier")), &config) // there may be no npm
	for _, key := range slices.Sorted(maps.Keys(config)) {
		source, _ := config[key].(string)
		if scope, scoped := strings.CutSuffix(key, ":registry"); scoped {
			useForScope(&s, scope, s.Allow(source))
		} else if key == "registry" {
			useForAll(&s, s.Allow(source))
		}
	}
	s.Allow(registry.Output(ctx, []string{"COREPACK_ENABLE_NETWORK=0"}, "yarn", "config", "get", "registry"))
	// Corepack leaves the proxy to Node, whose fetch heeds none unless it is told to.
	s.Set("1", "NODE_USE_ENV_PROXY")
	return s
}

func useForAll(s *registry.Settings, address string) {
	s.Set(address, registryVariable, "pnpm_config_registry", "YARN_NPM_REGISTRY_SERVER")
	s.Set(strings.TrimSuffix(address, "/"), "COREPACK_NPM_REGISTRY")
}

// useForScope writes files, since a shell drops a variable with such a name as "npm_config_@scope:registry".
func useForScope(s *registry.Settings, scope, address string) {
	const npmrc, yarnrc = ".npmrc", ".yarnrc.yml"
	s.Write(npmrc, scope+":registry="+address+"\n")
	if s.HomeFiles[yarnrc] == "" {
		s.Write(yarnrc, "npmScopes:\n")
	}
	// The last line for a scope counts in the first file, but a second would spoil this one.
	entry := fmt.Sprintf("  %q: ", strings.TrimPrefix(scope, "@"))
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(s.HomeFiles[yarnrc])), func(line string) bool { return strings.HasPrefix(line, entry) })
	s.HomeFiles[yarnrc] = strings.Join(lines, "") + fmt.Sprintf("%s{npmRegistryServer: %q}\n", entry, address)
}

var (
	scopeName = regexp.MustCompile(`^@[a-z0-9][\w.-]*$`)
	// packageDownloads are a package's listing and its archives, but nothing about the account or its tokens.
	packageDownloads = regexp.MustCompile(`^(?:@[^/]+/)?[^-/@][^/]*(?:/(?:latest|\d[^/]*))?$|^[^-].*\.tgz$|^download/`)
)

func checkRegistry(p registry.Private) error {
	if p.Extra {
		return errors.New("npm tells registries apart by scope; list the scopes under packages, and take extra out")
	}
	for _, scope := range p.Packages {
		if !scopeName.MatchString(scope) {
			return fmt.Errorf(`%q is not a scope; write it like "@acme"`, scope)
		}
	}
	return nil
}

func addRegistry(s *registry.Settings, p registry.Private) {
	address := strings.TrimSuffix(p.URL, "/") + "/"
	s.AllowPrivate(p, address, packageDownloads)
	for _, scope := range p.Packages {
		useForScope(s, scope, address)
	}
	if len(p.Packages) == 0 {
		useForAll(s, address)
	}
}

// lockedArchive finds the registry in the address of a package's archive.
var lockedArchive = regexp.MustCompile(`(https?://[\w.:-]+/(?:[\w.~-]+/)*?)(?:@[\w.-]+(?:/|%2[fF]))?[\w.-]+/-/[\w.@/+-]+\.tgz`)

// aliasLockedRegistries serves from the operator's registry what a lockfile has under the address of
// another. Yarn 1 takes no notice of any setting there, and the lockfile's digests still hold.
func aliasLockedRegistries(s *registry.Settings, lockfile []byte) {
	const maxAliases = 20
	for _, match := range lockedArchive.FindAllSubmatch(lockfile, -1) {
		alias := relay.Alias{From: string(match[1]), To: s.Get(registryVariable)}
		if alias.To != "" && len(s.Aliases) < maxAliases && !slices.Contains(s.Aliases, alias) {
			s.Aliases = append(s.Aliases, alias)
		}
	}
}
