package provision

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/lang"
	"proofmill/internal/lang/shell"
	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/hostfs"
)

var (
	//go:embed template.sh
	templateScript string
	//go:embed postgres.sh
	postgresScript string
	//go:embed mysql.sh
	mysqlScript string
	//go:embed redis.sh
	redisScript string
)

// imageVariable matches the variables that the scripts may read.
var imageVariable = regexp.MustCompile(`^(?:POSTGRES|POSTGRESQL|MYSQL|MARIADB|REDIS|VALKEY)_\w+$`)

// server is a tool that a service runs.
type server struct {
	tool
	title string
	// numbers is how many leading numbers of an image's version must match.
	numbers int
}

// protocol is what the servers of one kind have in common.
type protocol struct {
	port   int
	script string
	// ready reads the server's own files: with no sandbox, another server may answer on the port.
	ready string
}

var protocols = map[string]protocol{
	config.Postgres: {5432, postgresScript, `grep -qs '^ready' "$data/postmaster.pid"`},
	config.MySQL:    {3306, mysqlScript, `grep -qs "port: $port " "$data.log"`},
	config.Redis:    {6379, redisScript, `grep -qsi 'ready to accept connections' "$data.log"`},
}

var (
	mysql   = server{tool{name: "mysql", program: "mysqld", usual: "8", conda: "mysql-server", homes: []string{"/usr/sbin"}, suits: isMySQL}, "MySQL", 2}
	mariadb = server{tool{name: "mariadb", program: "mariadbd", homes: []string{"/usr/sbin"}}, "MariaDB", 1}
	redis   = server{tool{name: "redis", program: "redis-server", conda: "redis-server"}, "Redis", 1}
	valkey  = server{tool{name: "valkey", program: "valkey-server", conda: "valkey-server"}, "Valkey", 1}
)

// isMySQL is false of the link by which MariaDB answers to that name.
func isMySQL(i installation) bool { return !hostfs.Exists(filepath.Join(i.bin, mariadb.program)) }

// postgres returns the server with an extension's package and name, or with none.
func postgres(pkg, extension string) server {
	t := tool{name: "postgres", program: "postgres", conda: "postgresql", homes: []string{"/usr/lib/postgresql/*", "/usr/pgsql-*"}}
	if pkg == "" {
		return server{t, "Postgres", 1}
	}
	t.extras = []string{pkg}
	t.suits = func(i installation) bool {
		home := i.home(t.program)
		folders := []string{home + "/share", home + "/share/postgresql", "/usr/share/postgresql/" + filepath.Base(home)}
		return slices.ContainsFunc(folders, func(dir string) bool { return hostfs.Exists(filepath.Join(dir, "extension", extension+".control")) })
	}
	return server{t, "Postgres with " + pkg, 1}
}

// serversFor lists the server in an image, and then any that speaks its protocol.
func serversFor(image config.Server) []server {
	switch {
	case image.Name == "postgis":
		return []server{postgres("postgis", "postgis"), postgres("", "")}
	case image.Name == "pgvector":
		return []server{postgres("pgvector", "vector"), postgres("", "")}
	case image.Name == "mariadb":
		return []server{mariadb, mysql}
	case image.Name == "valkey":
		return []server{valkey, redis}
	case image.Kind == config.MySQL:
		return []server{mysql, mariadb}
	case image.Kind == config.Redis:
		return []server{redis, valkey}
	}
	return []server{postgres("", "")}
}

func (p Provider) provideService(ctx context.Context, out *Provided, name string, service config.Service) sandbox.Service {
	image, known := config.ServerOf(service.Image)
	if !known {
		return sandbox.Service{Name: name, Run: service.Run, Ready: service.Ready}
	}
	servers := serversFor(image)
	s := servers[0]
	pin := lang.Pin{Name: s.name, Tool: s.title, File: "services." + name}
	pins := append(pin.Series(pin.File, image.Version, s.numbers), pin)
	wants := readWants(ctx, pins)
	used, why := p.choose(ctx, s.tool, wants)
	missing := lack{pin: pins[0], has: used.String(), why: why}
	lacking := used.bin == "" || !wants.metBy(used)
	if used.bin == "" && len(servers) > 1 {
		s = servers[1]
		if used, _ = p.choose(ctx, s.tool, nil); used.bin != "" {
			missing.has = s.title + " " + used.String()
		}
	}
	if lacking {
		out.lacks = append(out.lacks, missing)
	}
	if used.bin == "" {
		said := Provided{lacks: []lack{missing}, root: out.root}.Missing(nil)[0]
		return sandbox.Service{Name: name, Run: shell.Quote("echo", said) + "; exit 1", Ready: "false"}
	}
	out.show(s.tool, used)
	if used.root != "" { // for its clients
		out.Toolchains.Last = append(out.Toolchains.Last, used.bin)
	}
	return protocols[image.Kind].start(name, service, s, used)
}

// start gives a script the image's variables, which it reads as the image's own entry point would.
func (p protocol) start(name string, service config.Service, s server, used installation) sandbox.Service {
	var settings strings.Builder
	for _, variable := range slices.Sorted(maps.Keys(service.Env)) {
		if imageVariable.MatchString(variable) {
			fmt.Fprintf(&settings, "%s=%s\n", variable, shell.Quote(service.Env[variable]))
		}
	}
	program := filepath.Join(used.bin, s.program)
	fmt.Fprintf(&settings, "server=%s bin=%s extension=%s\n", shell.Quote(program), shell.Quote(filepath.Dir(hostfs.Resolve(program))), shell.Quote(strings.Join(s.extras, "")))
	key := sha256.Sum256(fmt.Append(nil, settings.String(), used, p.script))
	place := "port=" + strconv.Itoa(cmp.Or(service.Port, p.port)) + "\ndata=$TMPDIR/service-$port\n"
	return sandbox.Service{
		Name: name, Ready: place + p.ready,
		Run: fmt.Sprintf("%skey=%.12x\n%s%s%s", place, key, settings.String(), templateScript, p.script),
	}
}
