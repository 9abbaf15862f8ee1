package config

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Service is a server that tests need on the sandbox's loopback. It has either Run or Image.
type Service struct {
	Run   string `yaml:"run" json:"run"`
	Ready string `yaml:"ready" json:"ready,omitempty"`
	// Image is never pulled. It names a kind of server and its version, as ServerOf reads them.
	Image string `yaml:"image" json:"image,omitempty"`
	// Env holds the image's own variables, such as POSTGRES_USER.
	Env map[string]string `yaml:"env" json:"env,omitempty"`
	// Port is zero for the server's usual port.
	Port int `yaml:"port" json:"port,omitempty"`
}

// The kinds of server.
const (
	Postgres = "postgres"
	MySQL    = "mysql"
	Redis    = "redis"
)

// Server is what an image holds.
type Server struct {
	Kind string
	// Name is the image's name without its registry and owner, such as "mariadb" or "postgis".
	Name string
	// Version holds the leading numbers of the server's version. It is empty for a tag such as "latest".
	Version string
}

var (
	serverKinds = map[string]string{
		"postgres": Postgres, "postgresql": Postgres, "postgis": Postgres, "pgvector": Postgres,
		"mysql": MySQL, "mariadb": MySQL,
		"redis": Redis, "valkey": Redis,
	}
	// variant ends the name of an image that is the same server, as opposed to a tool for it.
	variant    = regexp.MustCompile(`-(?:server|ssl|tls|alpine|stack|stack-server)$`)
	tagVersion = regexp.MustCompile(`^v?(\d{1,3}(?:\.\d{1,3})?)`)
	// pgTag is how an extension's image names the version of Postgres.
	pgTag = regexp.MustCompile(`pg(\d{1,3})`)
)

// ServerOf reports whether an image is a kind of server that can be started, and which.
func ServerOf(image string) (server Server, known bool) {
	image, _, _ = strings.Cut(image, "@")
	name, tag, _ := strings.Cut(path.Base(image), ":")
	name = variant.ReplaceAllString(name, "")
	server = Server{Kind: serverKinds[name], Name: name}
	version := tagVersion
	if name == "pgvector" {
		version = pgTag
	}
	if found := version.FindStringSubmatch(tag); found != nil {
		server.Version = found[1]
	}
	return server, server.Kind != ""
}

func (c *checker) service(name string, service Service) {
	at := func(keys ...any) []any { return append([]any{"services", name}, keys...) }
	if service.Image == "" {
		c.that(len(service.Env) == 0 && service.Port == 0, c.file.At(at()...).Problem("env and port are used only beside image", "set them in the command"))
		return
	}
	_, known := ServerOf(service.Image)
	c.that(known, c.file.At(at("image")...).Problem(
		fmt.Sprintf("%q is not an image of Postgres, MySQL or Redis", service.Image), "start the server with run: COMMAND"))
	c.that(service.Run == "" && service.Ready == "", c.file.At(at()...).Problem("an image brings its own run and ready", "keep either image or those"))
	c.that(service.Port == 0 || service.Port >= 1024 && service.Port <= 65535, c.file.At(at("port")...).Problem(
		fmt.Sprintf("a service cannot listen on port %d", service.Port), "use one from 1024 to 65535"))
	for _, variable := range slices.Sorted(maps.Keys(service.Env)) {
		c.that(variableName.MatchString(variable), c.file.At(at("env", variable)...).Problem(
			fmt.Sprintf("%q cannot name a variable", variable), "use letters, digits and underscores"))
	}
}

// Servers are services that nothing declares, and that the base's tests were seen to ask for. Each is named after its kind.
type Servers map[string]Service

// Under returns a config with these servers, unless it has services of its own.
func (s Servers) Under(cfg Config) Config { return WithDefaultServices(cfg, s) }

// WithDefaultServices gives services to a config that has none. A config's own replace them all, since two servers cannot share a port.
func WithDefaultServices(cfg Config, services map[string]Service) Config {
	if len(cfg.Services) == 0 && len(services) > 0 {
		cfg.Services = services
	}
	return cfg
}

// Caveats tells people of each server.
func (s Servers) Caveats() (caveats []string) {
	for _, kind := range slices.Sorted(maps.Keys(s)) {
		title := strings.ToUpper(kind[:1]) + kind[1:]
		caveats = append(caveats, "The tests ask for "+title+", which nothing declares, so it is started for them. To choose its version, set `services` in the config.")
	}
	return caveats
}
