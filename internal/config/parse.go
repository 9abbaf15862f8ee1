package config

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"proofmill/internal/config/yamlfile"
)

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	login        = regexp.MustCompile(`^@?[\w.-]+(?:\[bot\])?$`)
	reviewer     = regexp.MustCompile(`^@?[\w.-]+(?:/[\w.-]+)?$`)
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
	check.globs(cfg.BehaviourDiff.Skip, "behaviour_diff", "skip")
	cfg.Recipe = strings.ToLower(cfg.Recipe)
	check.that(slices.Contains([]string{"", RecipeSettings, RecipeSteps, RecipeNone}, cfg.Recipe), file.At("recipe").Problem(
		fmt.Sprintf("%q is no level of recipe", cfg.Recipe), "use settings, steps or none, or leave it out"))
	for i, glob := range cfg.Projects {
		check.that(glob != "" && doublestar.ValidatePattern(glob) && filepath.IsLocal(glob), file.At("projects", i).Problem(
			fmt.Sprintf("%q is not a folder of the repository, or a glob of folders", glob), "write, say, apps/web or packages/*, or . for the root"))
	}
	check.test(cfg.Test)
	for _, name := range slices.Sorted(maps.Keys(cfg.Env)) {
		check.that(variableName.MatchString(name), file.At("env", name).Problem(
			fmt.Sprintf("%q cannot name a variable", name), "use letters, digits and underscores"))
	}
	check.image(cfg.Image)
	check.toolchains(cfg.Toolchains)
	check.quality(cfg)
	check.conventions(cfg)
	check.duration(cfg.Approval.Expires, "approval", "expires")
	check.duration(cfg.Necessity.Budget, "necessity", "budget")
	check.duration(cfg.BehaviourDiff.Budget, "behaviour_diff", "budget")
	check.logins(cfg.Approval.Users, "users")
	check.logins(cfg.Approval.Waivers, "waivers")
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

func (c *checker) logins(users []string, key string) {
	for i, user := range users {
		c.that(login.MatchString(user), c.file.At("approval", key, i).Problem(
			fmt.Sprintf("%q is not one person's login", user), "list each login by itself; teams and addresses cannot be named"))
	}
}

func (c *checker) commands(cfg Config, reserved []string) {
	needRun := func(run string, at ...any) {
		c.that(strings.TrimSpace(run) != "", c.file.At(at...).Problem("there is no command to run", "add run: COMMAND"))
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Gates)) {
		needRun(cfg.Gates[name].Run, "gates", name)
		c.glob(cfg.Gates[name].SARIF, "gates", name, "sarif")
		c.duration(cfg.Gates[name].Timeout, "gates", name, "timeout")
		at := c.file.At("gates", name)
		c.that(gateName.MatchString(name), at.Problem(fmt.Sprintf("%q cannot name a gate", name), "use letters, digits and hyphens"))
		c.that(!slices.Contains(reserved, strings.ToLower(name)), at.Problem(fmt.Sprintf("%q is a built-in gate", name), "give yours another name"))
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Services)) {
		if cfg.Services[name].Image == "" {
			needRun(cfg.Services[name].Run, "services", name)
		}
		c.service(name, cfg.Services[name])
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
		c.globs([]string{rule.From}, "health", "rules", i, "from")
		c.globs(rule.Deny, "health", "rules", i, "deny")
		c.that(len(rule.Deny) > 0, c.file.At("health", "rules", i).Problem("the rule forbids nothing", "add deny: [GLOB]"))
	}
	c.glob(cfg.Browser.Screenshots, "browser", "screenshots")
	c.duration(cfg.Browser.Timeout, "browser", "timeout")
	address, err := url.Parse(cfg.Browser.URL)
	c.that(!c.file.Has("browser") || (cfg.Browser.Start != "" && err == nil && address.Scheme == "http" && address.Host != ""),
		c.file.At("browser").Problem("the browser gate needs start and url", "write, say, {start: npm start, url: \"http://127.0.0.1:3000\"}"))
}

func (c *checker) conventions(cfg Config) {
	_, err := regexp.Compile(cfg.Commit.Pattern)
	c.that(err == nil, c.file.At("commit", "pattern").Problem(fmt.Sprint(err), "write a regular expression in RE2's syntax, in single quotes"))
	for i, name := range cfg.Pull.Reviewers {
		c.that(reviewer.MatchString(name), c.file.At("pull_request", "reviewers", i).Problem(
			fmt.Sprintf("%q is not one login or team", name), "list each by itself, a team as org/team"))
	}
	for i, label := range cfg.Pull.Labels {
		c.that(strings.TrimSpace(label) != "", c.file.At("pull_request", "labels", i).Problem("the label has no name", "name it, or take it out"))
	}
}

func (c *checker) test(test Test) {
	c.globs(test.Files, "test", "files")
	c.glob(test.JUnit, "test", "junit")
	c.glob(test.TAP, "test", "tap")
	c.that(test.TAP == "" || test.Run != "", c.file.At("test", "tap").Problem("test.tap names a report that no command writes", "add test.run"))
	c.that(test.TAP == "" || test.JUnit == "", c.file.At("test", "tap").Problem("test.tap and test.junit would count each test twice", "keep one of them"))
	c.duration(test.Timeout, "test", "timeout")
	c.that(test.JUnit == "" || test.Run != "", c.file.At("test", "junit").Problem("test.junit names a report that no command writes", "add test.run"))
	if test.Select == "" {
		return
	}
	at := c.file.At("test", "select")
	c.that(test.Run != "", at.Problem("test.select is used only beside test.run", "add test.run, or remove it"))
	c.that(strings.Contains(test.Select, "{files}") || strings.Contains(test.Select, "{tests}"),
		at.Problem("test.select is never told what to run", "put {files} or {tests} in it"))
}

func (c *checker) duration(value time.Duration, at ...any) {
	c.that(value >= 0, c.file.At(at...).Problem("the time is negative", "write one such as 10m"))
}

// glob checks a pattern that may be left out.
func (c *checker) glob(pattern string, at ...any) {
	if pattern != "" {
		c.globs([]string{pattern}, at...)
	}
}

func (c *checker) globs(patterns []string, at ...any) {
	for i, pattern := range patterns {
		cause, remedy := CheckPattern(pattern)
		c.that(cause == "", c.file.At(append(at, i)...).Problem(cause, remedy))
	}
}
