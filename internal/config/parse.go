package config

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/config/yamlfile"
)

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	gateName     = regexp.MustCompile(`^[\p{L}\p{N}][\p{L}\p{N}_.: -]*$`)
)

// Parse reads and checks a config. No gate of the repository's may take a reserved name.
func Parse(data []byte, reserved []string) (Config, error) {
	var cfg Config
	file, err := yamlfile.Decode(Path, data, &cfg)
	if err != nil {
		return Config{}, err
	}
	check := checker{file: file}
	check.commands(cfg, reserved)
	check.globs(cfg.Protected, "protected")
	check.globs(cfg.Docs, "docs")
	check.globs(cfg.Test.Files, "test", "files")
	for _, name := range slices.Sorted(maps.Keys(cfg.Env)) {
		check.that(variableName.MatchString(name), file.At("env", name).Problem(
			fmt.Sprintf("%q cannot name a variable", name), "use letters, digits and underscores"))
	}
	for _, role := range slices.Sorted(maps.Keys(cfg.Roster)) {
		check.that(slices.Contains(envelope.Roles, role), file.At("roster", role).Problem(
			fmt.Sprintf("unknown role %q", role), yamlfile.Suggest(role, envelope.Roles)))
	}
	check.that(cfg.Test.JUnit == "" || cfg.Test.Run != "", file.At("test", "junit").Problem(
		"test.junit names a report that no command writes", "add test.run"))
	check.quality(cfg)
	check.that(cfg.Approval.Expires >= 0, file.At("approval", "expires").Problem("the time is negative", "write one such as 72h"))
	return cfg, errors.Join(check.problems...)
}

type checker struct {
	file     *yamlfile.File
	problems []error
}

func (c *checker) that(holds bool, problem error) {
	if !holds {
		c.problems = append(c.problems, problem)
	}
}

func (c *checker) commands(cfg Config, reserved []string) {
	needRun := func(run string, at ...any) {
		c.that(strings.TrimSpace(run) != "", c.file.At(at...).Problem("there is no command to run", "add run: COMMAND"))
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Gates)) {
		needRun(cfg.Gates[name].Run, "gates", name)
		at := c.file.At("gates", name)
		c.that(gateName.MatchString(name), at.Problem(fmt.Sprintf("%q cannot name a gate", name), "use letters, digits and hyphens"))
		c.that(!slices.Contains(reserved, strings.ToLower(name)), at.Problem(fmt.Sprintf("%q is a built-in gate", name), "give yours another name"))
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Services)) {
		needRun(cfg.Services[name].Run, "services", name)
	}
	for i, generator := range cfg.Generate {
		needRun(generator.Run, "generate", i)
		c.globs(generator.Writes, "generate", i, "writes")
		c.that(len(generator.Writes) > 0, c.file.At("generate", i).Problem("the generator names no output", "add writes: [GLOB]"))
	}
}

func (c *checker) quality(cfg Config) {
	modes := []string{"block", "warn"}
	c.that(cfg.Health.Mode == "" || slices.Contains(modes, cfg.Health.Mode), c.file.At("health", "mode").Problem(
		fmt.Sprintf("unknown mode %q", cfg.Health.Mode), yamlfile.Suggest(cfg.Health.Mode, modes)))
	c.globs(cfg.Health.Ignore, "health", "ignore")
	for i, rule := range cfg.Health.Rules {
		c.globs(append([]string{rule.From}, rule.Deny...), "health", "rules", i)
	}
	address, err := url.Parse(cfg.Browser.URL)
	c.that(!c.file.Has("browser") || (cfg.Browser.Start != "" && err == nil && address.Scheme == "http" && address.Host != ""),
		c.file.At("browser").Problem("the browser gate needs start and url", "write, say, {start: npm start, url: \"http://127.0.0.1:3000\"}"))
}

func (c *checker) globs(patterns []string, at ...any) {
	for i, pattern := range patterns {
		c.that(pattern != "" && doublestar.ValidatePattern(pattern), c.file.At(append(at, i)...).Problem(
			fmt.Sprintf("%q is not a glob", pattern), "write a path from the repository's root, such as \"src/**\""))
	}
}
