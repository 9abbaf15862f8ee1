// Package doctor finds out whether an installation can do its work.
//
// It tries the real thing rather than reading about it, goes on past a
// failure, and gives every failure a remedy.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"proofmill/internal/environment"
	"proofmill/internal/environment/provision"
	"proofmill/internal/operator"
	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/hostfs"
	"proofmill/internal/store"
	"proofmill/internal/store/database"
)

const (
	patience = 30 * time.Second
	// minGitMinor is the first git 2 with merge-tree --write-tree.
	minGitMinor = 38
)

// Status is how a diagnosis came out. A Warning stops no run.
type Status string

// The statuses.
const (
	Passed  Status = "passed"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Diagnosis is one thing that was tried, and how it went.
type Diagnosis struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
	// Output is what a failing command printed.
	Output string `json:"output,omitempty"`
}

func passed(name, format string, args ...any) Diagnosis {
	return Diagnosis{Name: name, Status: Passed, Detail: fmt.Sprintf(format, args...)}
}

// failed takes the remedy from an error that is worded as "cause; remedy", and otherwise uses the given remedy.
func failed(name string, err error, remedy string) Diagnosis {
	cause, own, _ := strings.Cut(err.Error(), "; ")
	return Diagnosis{Name: name, Status: Failed, Detail: cause, Remedy: cmp.Or(own, remedy)}
}

// Problems turns each line of an error from the config into a failure.
func Problems(name string, err error) (diagnoses []Diagnosis) {
	for line := range strings.Lines(err.Error()) {
		diagnoses = append(diagnoses, failed(name, errors.New(strings.TrimSpace(line)), "correct it in the config"))
	}
	return diagnoses
}

func warning(name, detail, remedy string) Diagnosis {
	return Diagnosis{Name: name, Status: Warning, Detail: detail, Remedy: remedy}
}

// Installation is what is examined.
type Installation struct {
	Config  operator.Config
	DataDir string
	// Trace, if set, is told of each command of a repository's as it starts.
	Trace func(kind, text string)
}

// Machine checks git, the sandbox and the agents. Only with callModels does it use the network.
func (in Installation) Machine(ctx context.Context, callModels bool) []Diagnosis {
	return slices.Concat([]Diagnosis{checkGit(ctx), in.checkSandbox(ctx), in.checkInstaller()}, in.checkRegistries(), in.checkAgents(ctx, callModels))
}

// checkInstaller says what becomes of a project that asks for a version which this host lacks.
func (in Installation) checkInstaller() Diagnosis {
	const name = "toolchains"
	switch {
	case in.Config.Sandbox.HostToolchainsOnly:
		return passed(name, "only this host's are used, as sandbox.host_toolchains_only asks")
	case !environment.HasProgram(provision.Installer):
		return warning(name, "a project that asks for a version which this host lacks runs with the one on PATH",
			"put micromamba on PATH, and proofmill installs the version of "+provision.Installable()+"; or set sandbox.host_toolchains_only: true")
	}
	return passed(name, "micromamba installs the versions that this host lacks, from conda-forge into %s", in.Config.Sandbox.InstallingIn(in.DataDir).Installs)
}

// checkRegistries only reads their tokens: no request suits every registry, and a repository's set-up tries the tokens.
func (in Installation) checkRegistries() []Diagnosis {
	if _, err := in.Config.RegistryTokens(); err != nil {
		return Problems("registries", err)
	}
	return nil
}

func checkGit(ctx context.Context) Diagnosis {
	remedy := fmt.Sprintf("install git 2.%d or later, and put it on PATH", minGitMinor)
	out, err := exec.CommandContext(ctx, "git", "version").Output()
	if err != nil {
		return failed("git", err, remedy)
	}
	var major, minor int
	version := strings.TrimSpace(string(out))
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err != nil || major < 2 || major == 2 && minor < minGitMinor {
		return failed("git", fmt.Errorf("%s is too old", version), remedy)
	}
	return passed("git", "%s", version)
}

// inSandbox lends the real sandbox, and a folder that is removed afterwards.
func (in Installation) inSandbox(ctx context.Context, use func(box *sandbox.Sandbox, dir string) error) error {
	dir, err := os.MkdirTemp("", "proofmill-doctor-")
	if err != nil {
		return err
	}
	defer func() { _ = hostfs.RemoveTree(dir) }()
	box, err := sandbox.New(ctx, in.Config.Sandbox.InstallingIn(in.DataDir), filepath.Join(dir, "boxes"), append(in.Config.Files(), in.DataDir)...)
	if err != nil {
		return err
	}
	return use(box, dir)
}

func (in Installation) checkSandbox(ctx context.Context) (diagnosis Diagnosis) {
	err := in.inSandbox(ctx, func(box *sandbox.Sandbox, _ string) error {
		switch gaps := box.Unenforced(); {
		case box.Kind() == sandbox.None:
			diagnosis = warning("sandbox", "there is none, so agents and tests can do all that this user can", "remove sandbox.kind: none, on Linux with bubblewrap")
		case len(gaps) > 0:
			diagnosis = warning("sandbox", box.Kind()+" works, but does not enforce: "+strings.Join(gaps, ", "), "docs/security.md says what each limit needs")
		default:
			how, _ := box.Enforcement()
			diagnosis = passed("sandbox", "%s works, with a system-call filter; %s", box.Kind(), how)
		}
		return nil
	})
	if err != nil {
		return failed("sandbox", err, "install bubblewrap, and allow unprivileged user namespaces")
	}
	return diagnosis
}

// Storage checks the database and Redis.
func (in Installation) Storage(ctx context.Context) []Diagnosis {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	diagnoses := []Diagnosis{in.checkDatabase(ctx)}
	if in.Config.Redis != "" {
		diagnoses = append(diagnoses, in.checkRedis(ctx))
	}
	return diagnoses
}

func (in Installation) checkDatabase(ctx context.Context) Diagnosis {
	kind, remedy := "SQLite in "+in.DataDir, "make the data folder writable by this user, or name another with --data"
	if err := os.MkdirAll(in.DataDir, 0o700); err != nil {
		return failed("database", err, remedy)
	}
	if in.Config.Database != "" {
		kind, remedy = "Postgres", "start the server, and check the address and password under database in the config"
	}
	db, err := store.Open(ctx, in.Config.Database, in.DataDir)
	if err == nil {
		err = errors.Join(db.DB.CheckWritable(), db.DB.Verify(ctx), db.Close())
	}
	if damage, ok := errors.AsType[*database.DamageError](err); ok {
		return Diagnosis{Name: "database", Status: Failed, Detail: damage.Cause, Remedy: damage.Remedy()}
	}
	if err != nil {
		return failed("database", err, remedy)
	}
	return passed("database", "%s, with a current schema", kind)
}

func (in Installation) checkRedis(ctx context.Context) Diagnosis {
	options, err := redis.ParseURL(in.Config.Redis)
	if err != nil { // which may repeat a password
		return failed("redis", errors.New("its address cannot be read"), "write redis://HOST:PORT")
	}
	client := redis.NewClient(options)
	defer client.Close()
	if err := client.Ping(ctx).Err(); err != nil {
		return failed("redis", err, "start the server, or correct or remove redis in the config")
	}
	return passed("redis", "it answers")
}
