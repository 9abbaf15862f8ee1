// Package operator reads the operator's config.
//
// Whatever is wrong is named with its file, line, cause and remedy before
// anything starts. The zero file is a working one.
package operator

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proofmill/internal/agent"
	"proofmill/internal/config/yamlfile"
	"proofmill/internal/environment/toolchains"
	"proofmill/internal/record/run"
	"proofmill/internal/sandbox"
	"proofmill/internal/text/usertext"
)

// DefaultAgent serves every role that names no other agent.
const DefaultAgent = "default"

// Config is the operator's settings, with defaults filled in.
type Config struct {
	Forges    []Forge                 `yaml:"forges"`
	Agents    map[string]agent.Config `yaml:"agents"`
	Sandbox   sandbox.Config          `yaml:"sandbox"`
	Database  string                  `yaml:"database"`
	Redis     string                  `yaml:"redis"`
	PublicURL string                  `yaml:"public_url"`
	Budget    Budget                  `yaml:"budget"`
	Runs      Runs                    `yaml:"runs"`
	Lease     time.Duration           `yaml:"lease"`
	Drain     time.Duration           `yaml:"drain"`
	Reconcile time.Duration           `yaml:"reconcile"`
	Retention Retention               `yaml:"retention"`

	// Path is the file that was read; empty if there was none.
	Path string `yaml:"-"`
	file *yamlfile.File
}

// Budget caps what agents use.
type Budget struct {
	Node  run.Spend `yaml:"node"`
	Run   run.Spend `yaml:"run"`
	Issue run.Spend `yaml:"issue"`
	Day   run.Spend `yaml:"repository_day"`
}

// Runs limits how many runs work at once.
type Runs struct {
	PerWorker     int `yaml:"per_worker"`
	PerRepository int `yaml:"per_repository"`
	// Overall is for a whole fleet; 0 leaves it to PerWorker.
	Overall int `yaml:"overall"`
	// Checks is how many checks of pull requests a process works on, beside its runs.
	Checks int `yaml:"checks"`
	// RetestInterval is the least time between two tests of one pull request against a base that keeps moving.
	RetestInterval time.Duration `yaml:"retest_interval"`
}

// Retention says how long expendable data is kept.
type Retention struct {
	Deliveries time.Duration `yaml:"deliveries"`
	Logs       time.Duration `yaml:"logs"`
	Caches     time.Duration `yaml:"caches"`
}

// Load reads a config file. An empty path gives the defaults.
func Load(path string) (Config, error) {
	var data []byte
	var err error
	if path != "" {
		if data, err = usertext.Read(path, yamlfile.MaxSize); err != nil {
			return Config{}, err
		}
	}
	cfg := Config{}
	if cfg.file, err = yamlfile.Decode(path, data, &cfg); err != nil {
		return Config{}, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return Config{}, err
	}
	if path != "" {
		cfg.Path = filepath.Join(dir, filepath.Base(path))
	}
	cfg.resolve(dir)
	cfg.fillDefaults()
	return cfg, cfg.check()
}

func (c *Config) resolve(dir string) {
	c.Sandbox = c.Sandbox.Resolve(dir)
	c.Sandbox.Tools = toolchains.Tools()
	c.PublicURL = strings.TrimRight(c.PublicURL, "/")
	for name, settings := range c.Agents {
		c.Agents[name] = settings.Resolve(dir)
	}
	for i := range c.Forges {
		c.Forges[i].resolve(dir)
	}
}

func (c *Config) fillDefaults() {
	const day = 24 * time.Hour
	c.Budget.Node = orSpend(c.Budget.Node, run.Spend{Time: 30 * time.Minute, Tokens: 20e6, USD: 10, Attempts: 8})
	c.Budget.Run = orSpend(c.Budget.Run, run.Spend{Time: 3 * time.Hour, Tokens: 80e6, USD: 30, Attempts: 50})
	c.Budget.Issue = orSpend(c.Budget.Issue, run.Spend{Time: 8 * time.Hour, Tokens: 200e6, USD: 60, Attempts: 120})
	c.Budget.Day = orSpend(c.Budget.Day, run.Spend{Time: 2 * day, Tokens: 800e6, USD: 200, Attempts: 2000})
	c.Runs.PerWorker = cmp.Or(c.Runs.PerWorker, 4)
	c.Runs.Checks = cmp.Or(c.Runs.Checks, 2)
	c.Runs.RetestInterval = cmp.Or(c.Runs.RetestInterval, 30*time.Second)
	c.Runs.PerRepository = cmp.Or(c.Runs.PerRepository, 2)
	c.Lease = cmp.Or(c.Lease, 15*time.Second)
	c.Drain = cmp.Or(c.Drain, 20*time.Second)
	c.Reconcile = cmp.Or(c.Reconcile, 10*time.Minute)
	c.Retention.Deliveries = cmp.Or(c.Retention.Deliveries, 14*day)
	c.Retention.Logs = cmp.Or(c.Retention.Logs, 90*day)
	c.Retention.Caches = cmp.Or(c.Retention.Caches, 30*day)
}

func orSpend(set, fallback run.Spend) run.Spend {
	return run.Spend{
		Time: cmp.Or(set.Time, fallback.Time), Tokens: cmp.Or(set.Tokens, fallback.Tokens),
		USD: cmp.Or(set.USD, fallback.USD), Attempts: cmp.Or(set.Attempts, fallback.Attempts),
	}
}

func (c Config) check() error {
	problems := []error{
		c.checkURL(c.Database, "postgres postgresql", "database"),
		c.checkURL(c.Redis, "redis rediss unix", "redis"),
		c.checkURL(c.PublicURL, "https http", "public_url"),
		c.checkRegistries(),
	}
	if err := c.Sandbox.Validate(); err != nil {
		problems = append(problems, c.at(err, "sandbox"))
	}
	positive := map[string]bool{
		"lease": c.Lease >= time.Second, "drain": c.Drain > 0, "reconcile": c.Reconcile > 0,
		"runs":      min(c.Runs.PerWorker, c.Runs.PerRepository, c.Runs.Overall, c.Runs.Checks) >= 0,
		"retention": min(c.Retention.Deliveries, c.Retention.Logs, c.Retention.Caches) > 0,
		"budget": !slices.ContainsFunc([]run.Spend{c.Budget.Node, c.Budget.Run, c.Budget.Issue, c.Budget.Day}, func(s run.Spend) bool {
			return s.Time < 0 || s.Tokens < 0 || s.USD < 0 || s.Attempts < 0
		}),
	}
	for _, key := range slices.Sorted(maps.Keys(positive)) {
		if !positive[key] {
			problems = append(problems, c.file.At(key).Problem(key+" holds a value that is too small", "write a positive one; a lease is at least 1s"))
		}
	}
	for i := range c.Forges {
		problems = append(problems, c.checkForge(i))
	}
	return errors.Join(problems...)
}

// checkURL never repeats the address, which may hold a password.
func (c Config) checkURL(address, schemes string, at ...any) error {
	parsed, err := url.Parse(address)
	if address == "" || (err == nil && slices.Contains(strings.Fields(schemes), parsed.Scheme)) {
		return nil
	}
	return c.file.At(at...).Problem(fmt.Sprintf("%s is not an address", at[len(at)-1]), "start it with "+strings.Fields(schemes)[0]+"://")
}

// at adds a place in the config to an error that is worded as "cause; remedy".
func (c Config) at(err error, path ...any) error {
	cause, remedy, _ := strings.Cut(err.Error(), "; ")
	return c.file.At(path...).Problem(cause, cmp.Or(remedy, "correct it"))
}
