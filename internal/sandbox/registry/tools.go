package registry

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"
)

var goProxyEntry = regexp.MustCompile(`[^,|]+`)

func askGo(ctx context.Context) (s Settings) {
	var env struct{ GOPROXY, GOSUMDB, GONOSUMDB string }
	if json.Unmarshal([]byte(output(ctx, nil, "go", "env", "-json", "GOPROXY", "GOSUMDB", "GONOSUMDB")), &env) != nil {
		return s
	}
	s.set(goProxyEntry.ReplaceAllStringFunc(env.GOPROXY, func(entry string) string {
		if entry != "direct" && entry != "off" && !strings.Contains(entry, "://") {
			entry = "https://" + entry
		}
		return s.allow(entry)
	}), "GOPROXY")
	s.set(env.GONOSUMDB, "GONOSUMDB")
	// GOSUMDB is "off", or NAME[+KEY] [URL].
	key, address, hasURL := strings.Cut(env.GOSUMDB, " ")
	if name, _, _ := strings.Cut(key, "+"); hasURL {
		key += " " + s.allow(address)
	} else if name != "off" {
		s.allow("https://" + name)
	}
	s.set(key, "GOSUMDB")
	return s
}

func askNPM(ctx context.Context) (s Settings) {
	// npm leaves credentials out of this listing.
	var config map[string]any
	if json.Unmarshal([]byte(output(ctx, nil, "npm", "config", "list", "--json", "--no-update-notifier")), &config) != nil {
		return s
	}
	for key, value := range config {
		source, _ := value.(string)
		switch {
		case key == "registry":
			source = s.allow(source)
			s.set(source, "npm_config_registry", "pnpm_config_registry", "YARN_NPM_REGISTRY_SERVER")
			s.set(strings.TrimSuffix(source, "/"), "COREPACK_NPM_REGISTRY")
		case strings.HasSuffix(key, ":registry"):
			s.set(s.allow(source), "npm_config_"+key)
		}
	}
	return s
}

func askYarn(ctx context.Context) (s Settings) {
	s.allow(output(ctx, []string{"COREPACK_ENABLE_NETWORK=0"}, "yarn", "config", "get", "registry"))
	return s
}

// pipSettings prints what "pip install" would use, defaults included, which "pip config" leaves out.
const pipSettings = `
import json
from pip._internal.commands import create_command
from pip._internal.models.index import PyPI
o, _ = create_command("install").parse_args([])
print(json.dumps({
    "Index": o.index_url, "Extra": o.extra_index_urls, "Links": o.find_links,
    "Trusted": o.trusted_hosts, "NoIndex": bool(o.no_index),
    "Files": PyPI.file_storage_domain if PyPI.netloc in " ".join([o.index_url] + o.extra_index_urls) else "",
}))`

func askPip(ctx context.Context) (s Settings) {
	var pip struct {
		Index, Files          string
		Extra, Links, Trusted []string
		NoIndex               bool
	}
	if json.Unmarshal([]byte(output(ctx, nil, "python3", "-c", pipSettings)), &pip) != nil {
		return s
	}
	allowAll := func(sources []string) []string {
		for i, source := range sources {
			sources[i] = s.allow(source)
		}
		return sources
	}
	index := s.allow(pip.Index)
	if pip.Files == "" {
		// uv calls its lockfile stale when the index is spelled differently, so the default is left to it.
		s.set(index, "UV_DEFAULT_INDEX")
	} else {
		s.Hosts = append(s.Hosts, pip.Files)
	}
	s.set(index, "PIP_INDEX_URL")
	s.set(strings.Join(allowAll(pip.Extra), " "), "PIP_EXTRA_INDEX_URL", "UV_EXTRA_INDEX_URL")
	s.set(strings.Join(allowAll(pip.Links), " "), "PIP_FIND_LINKS")
	s.set(strings.Join(pip.Trusted, " "), "PIP_TRUSTED_HOST")
	if pip.NoIndex {
		s.set("1", "PIP_NO_INDEX")
	}
	return s
}
