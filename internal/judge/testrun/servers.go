package testrun

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/workspace"
)

var (
	refused = regexp.MustCompile(`(?i)refused|\.s\.PGSQL`)
	// usualAddresses match how clients name a server on the loopback.
	usualAddresses = map[string]*regexp.Regexp{
		config.Postgres: regexp.MustCompile(`(?:localhost|127\.0\.0\.1|::1|\.s\.PGSQL)\W{1,6}(?:port )?5432\b`),
		config.Redis:    regexp.MustCompile(`(?:localhost|127\.0\.0\.1|::1)\W{1,6}(?:port )?6379\b`),
	}
	// These are Postgres's own words.
	noRole     = regexp.MustCompile(`role \\?"([\w-]{1,63})\\?" does not exist`)
	noDatabase = regexp.MustCompile(`database \\?"([\w-]{1,63})\\?" does not exist`)
)

// maxDatabases ends the search where tests make a new name up each time.
const maxDatabases = 4

// askedFor adds to some servers what a run's failures ask for, and reports whether that is anything new.
func askedFor(run *Run, s config.Servers) (more config.Servers, added bool) {
	outputs := []string{run.Output}
	for _, test := range run.Failures() {
		outputs = append(outputs, test.Message, test.Output)
	}
	said := strings.Join(outputs, "\n")
	more = config.Servers{}
	maps.Copy(more, s)
	for kind, address := range usualAddresses {
		if _, started := s[kind]; !started && address.MatchString(said) && refused.MatchString(said) {
			more[kind], added = config.Service{Image: kind}, true
		}
	}
	if postgres, started := more[config.Postgres]; started {
		if env := withNames(postgres.Env, said); !maps.Equal(env, postgres.Env) {
			postgres.Env, added = env, true
			more[config.Postgres] = postgres
		}
	}
	return more, added
}

// withNames adds to Postgres's variables the first role, and the databases, that it was said to lack.
func withNames(env map[string]string, said string) map[string]string {
	const user, databases = "POSTGRES_USER", "POSTGRES_MULTIPLE_DATABASES"
	more := map[string]string{}
	maps.Copy(more, env)
	if role := noRole.FindStringSubmatch(said); role != nil && env[user] == "" {
		more[user] = role[1]
	}
	names := strings.FieldsFunc(env[databases], func(r rune) bool { return r == ',' })
	for _, found := range noDatabase.FindAllStringSubmatch(said, -1) {
		if len(names) < maxDatabases && !slices.Contains(names, found[1]) {
			names = append(names, found[1])
			more[databases] = strings.Join(names, ",")
		}
	}
	return more
}

// withServers starts what the base's failures ask for until they ask for no more, and returns the workbench on which most tests passed.
func (w *Workbench) withServers(ctx context.Context, options workspace.Options) (*Workbench, error) {
	best := w
	bestBase, err := w.Baseline(ctx)
	options.Config.Recipe = w.Config.Recipe
	for bench, base := best, bestBase; err == nil; {
		servers, added := askedFor(base.Run, bench.Servers)
		if !added || base.SetupFailed {
			break
		}
		options.Config.Services = servers
		if bench, err = New(ctx, options); err != nil {
			return nil, err
		}
		bench.Servers, bench.PassedOver = servers, w.PassedOver
		if base, err = bench.Baseline(ctx); err == nil && base.isBetterThan(bestBase) {
			best, bestBase = bench, base
		}
	}
	return best, err
}

// keptServers returns the servers that were found for these manifests and workflows before, and the key under which they are cached.
func (w *Workbench) keptServers(ctx context.Context) (servers config.Servers, key string, err error) {
	base := w.BaseTree()
	var manifests []string
	for _, file := range base.Tree.Matching(w.Paths().IsManifest) {
		manifests = append(manifests, file, base.Entries[file].Blob)
	}
	if key, err = workspace.Digest("servers", manifests, base.Tree.Jobs(), w.Config.Test, w.Config.Env); err != nil {
		return nil, "", err
	}
	kept, err := w.Store.Result(ctx, key)
	if len(kept) > 0 && err == nil {
		err = json.Unmarshal(kept, &servers)
	}
	return servers, key, err
}
