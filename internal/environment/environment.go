// Package environment says which root folder and toolchains a command runs with.
//
// A version is asked inside the sandbox and in the project's folder, since a file there may choose it.
// The environment is part of every cache key and of the evidence.
package environment

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"proofmill/internal/lang"
	"proofmill/internal/lang/shell"
	"proofmill/internal/sandbox"
)

// Host is the root folder that shows the host's own programs.
const Host = "host"

// Environment is all that a command's result depends on, besides the repository.
type Environment struct {
	// Root names the root folder: Host, or an image with its digest.
	Root string `json:"root"`
	// Sandbox is a digest of what the root folder shows, and of the sandbox's settings.
	Sandbox string `json:"sandbox_sha256" redact:"-"`
	// Toolchains maps each program to its version, or to several where projects differ. A program that does not run is left out.
	Toolchains map[string]string `json:"toolchains,omitempty"`
}

func of(host *sandbox.Sandbox) Environment {
	return Environment{Root: RootOf(host), Sandbox: host.Fingerprint()}
}

// RootOf names a sandbox's root folder.
func RootOf(host *sandbox.Sandbox) string {
	if image := host.Image(); image != nil {
		return image.Name
	}
	return Host
}

// Ask returns all that a program prints in an empty box. It is an error if the program fails.
func Ask(ctx context.Context, host *sandbox.Sandbox, argv ...string) (said string, err error) {
	box, err := host.Open(sandbox.Layout{})
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	var output, complaints bytes.Buffer
	result, err := box.Run(ctx, sandbox.Command{Argv: argv, Stdout: &output, Stderr: &complaints, Timeout: time.Minute})
	if err == nil && result.ExitCode != 0 {
		return "", fmt.Errorf("status %d: %s", result.ExitCode, bytes.TrimSpace(complaints.Bytes()))
	}
	return output.String() + complaints.String(), err
}

// With adds the versions of programs that no project was asked about, such as servers.
func (e Environment) With(versions map[string]string) Environment {
	if len(versions) > 0 {
		all := maps.Clone(versions)
		maps.Copy(all, e.Toolchains)
		e.Toolchains = all
	}
	return e
}

// versionFiles are read by the managers that choose a toolchain by folder.
var versionFiles = []string{
	".tool-versions", "mise.toml", ".mise.toml", ".go-version", ".nvmrc", ".node-version", ".python-version", ".java-version",
	"rust-toolchain", "rust-toolchain.toml", "go.mod", "go.work", "package.json",
}

// ChoosesToolchain reports whether a file may decide which version of a toolchain its folder gets.
func ChoosesToolchain(file string) bool { return slices.Contains(versionFiles, path.Base(file)) }

// Predict tells the environment of a tree without checking it out, from the files for which ChoosesToolchain holds.
// It cannot know of a toolchain that set-up installs.
func Predict(ctx context.Context, host *sandbox.Sandbox, files map[string][]byte, env func(cache string) []string, probes []lang.Probe) (_ Environment, err error) {
	if len(probes) == 0 {
		return of(host), nil
	}
	box, err := host.Open(sandbox.Layout{})
	if err != nil {
		return Environment{}, err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	for name, content := range files {
		if err := box.WriteFile(sandbox.Checkout, name, content); err != nil {
			return Environment{}, err
		}
	}
	return Observe(ctx, host, box, env(box.Inside(sandbox.Cache)), probes)
}

const marker = "::proofmill-probe "

var versionNumber = regexp.MustCompile(`\d+\.\d+\S*`)

// Observe asks each project's toolchain for its version, in a box as it stands.
func Observe(ctx context.Context, host *sandbox.Sandbox, box *sandbox.Box, env []string, probes []lang.Probe) (Environment, error) {
	seen := of(host)
	if len(probes) == 0 {
		return seen, nil
	}
	var script strings.Builder
	script.WriteString("root=$PWD\n")
	for _, probe := range probes {
		// A folder that is absent holds no file that chooses a version.
		fmt.Fprintf(&script, "said=$(mkdir -p %[1]s && cd %[1]s || exit\n%[2]s\n) && echo %[3]s $said\n",
			shell.Quote("./"+probe.Dir), probe.Script, shell.Quote(marker+probe.Program))
	}
	var output bytes.Buffer
	command := sandbox.Command{Argv: []string{"sh"}, Stdin: strings.NewReader("{\n" + script.String() + "} </dev/null; true\n"), Env: env, Stdout: &output, Timeout: 5 * time.Minute}
	if _, err := box.Run(ctx, command); err != nil {
		return seen, fmt.Errorf("ask the toolchains for their versions: %w", err)
	}
	seen.Toolchains = readVersions(output.String())
	return seen, nil
}

func readVersions(output string) map[string]string {
	const separator, maxLength = ", ", 60
	versions := map[string]string{}
	for line := range strings.Lines(output) {
		answer, marked := strings.CutPrefix(line, marker)
		program, said, _ := strings.Cut(answer, " ")
		version := versionNumber.FindString(said)
		if marked && version != "" && len(version) <= maxLength && !slices.Contains(strings.Split(versions[program], separator), version) {
			versions[program] = strings.TrimPrefix(versions[program]+separator+version, separator)
		}
	}
	return versions
}
