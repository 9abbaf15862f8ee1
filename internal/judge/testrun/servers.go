package testrun

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"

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
	// lacking matches Postgres's own words, by the variable of its image that mends each.
	lacking = map[string]*regexp.Regexp{
		"POSTGRES_USER": regexp.MustCompile(`role \\?"([\w-]{1,63})\\?" does not exist`),
		"POSTGRES_DB":   regexp.MustCompile(`database \\?"([\w-]{1,63})\\?" does not exist`),
	}
)

// askedFor adds to some servers what a run's failures ask for, and reports whether that is anything new.
func askedFor(run *Run, s config.Servers) (more config.Servers, added bool) {
	said := run.Output
	for _, test := range run.Failures() {
		said += "\n" + test.Message + "\n" + test.Output
	}
	more = config.Servers{}
	maps.Copy(more, s)
	for kind, address := range usualAddresses {
		if _, started := s[kind]; !started && address.MatchString(said) && refused.MatchString(said) {
			more[kind], added = config.Service{Image: kind}, true
		}
	}
	for variable, complaint := range lacking {
		postgres, started := more[config.Postgres]
		if name := complaint.FindStringSubmatch(said); started && name != nil && postgres.Env[variable] == "" {
			postgres.Env = config.Overlaid(postgres.Env, map[string]string{variable: name[1]})
			more[config.Postgres], added = postgres, true
		}
	}
	return more, added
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
