package toolchains

import (
	"testing"

	"proofmill/internal/sandbox/registry"
)

const operatorsRegistry = "https://mirror.example/npm/"

func inspected(lockfile string) (s registry.Settings) {
	useForAll(&s, operatorsRegistry)
	aliasLockedRegistries(&s, []byte(lockfile))
	return s
}

func TestTheRegistryIsFoundInALockedAddress(t *testing.T) {
	for lockfile, want := range map[string]string{
		`resolved "https://a.example/left-pad/-/left-pad-1.3.0.tgz#5b8a"`:      "https://a.example/",
		`"resolved": "http://a.example:8081/repo/npm/@acme/b/-/b-1.0.0.tgz",`:  "http://a.example:8081/repo/npm/",
		`tarball: https://a.example/api/@acme%2fb/-/@acme/b-1.0.0+build.1.tgz`: "https://a.example/api/",
	} {
		if aliases := inspected(lockfile + "\r\n" + lockfile).Aliases; len(aliases) != 1 || aliases[0].From != want {
			t.Errorf("%s: aliases %v, want one from %s", lockfile, aliases, want)
		}
	}
}

func FuzzALockfileOpensNoHost(f *testing.F) {
	f.Add(`resolved "https://a.example/b/-/b-1.0.0.tgz"`)
	f.Fuzz(func(t *testing.T, lockfile string) {
		s := inspected(lockfile)
		for _, alias := range s.Aliases {
			if alias.To != operatorsRegistry {
				t.Errorf("%q leads to %s", lockfile, alias.To)
			}
		}
		if len(s.Sources)+len(s.Hosts) > 0 {
			t.Errorf("%q allowed %v and %v", lockfile, s.Sources, s.Hosts)
		}
	})
}

func TestOnlyPackagesAreDownloads(t *testing.T) {
	for path, want := range map[string]bool{
		"left-pad": true, "@acme/b": true, "@acme/b/1.0.0": true, "pnpm/latest": true, "@acme/b/-/b-1.0.0.tgz": true, "download/@acme/b/1.0.0/5b8a": true,
		"-/whoami": false, "-/npm/v1/tokens": false, "-/user/someone": false, "auth/acme": false, "": false,
	} {
		if packageDownloads.MatchString(path) != want {
			t.Errorf("%q: want %v", path, want)
		}
	}
}

func TestCorepackIsToldToUseTheProxy(t *testing.T) {
	t.Setenv("PATH", "")
	if s := askRegistries(t.Context()); s.Get("NODE_USE_ENV_PROXY") != "1" {
		t.Errorf("set-up gets %q", s.Env)
	}
}
