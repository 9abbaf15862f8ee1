package provision

import (
	"path/filepath"
	"strings"

	"proofmill/internal/environment"
	"proofmill/internal/sandbox/hostfs"
)

// tool is a toolchain or a server.
type tool struct {
	name    string
	program string
	// flag makes the program print its version. The default is --version.
	flag string
	// aliases are its folders' names under mise, asdf, SDKMAN! and a runner's tool cache, besides name.
	aliases []string
	// homes are globs of its other installations. They may use variables, and ~ for the home folder.
	homes []string
	// usual is the series that is taken where a range leaves the choice open. Without one, the newest is.
	usual string

	// conda is its package on conda-forge, and extras are installed beside it.
	conda  string
	extras []string
	// alone leaves out what the package depends on: a Node or a JDK, which would hide the project's.
	alone bool
	// npm names its makers' package for a major version.
	npm func(major uint64) string

	// env is what commands need to use an installation.
	env func(installation) []string
	// suits, if set, says whether an installation will do at all.
	suits func(installation) bool
}

// tools has each of config.ToolchainNames.
var tools = map[string]tool{
	"node": {
		name: "node", program: "node", aliases: []string{"nodejs"}, usual: "24", conda: "nodejs",
		homes: []string{"$NVM_DIR/versions/node/*", "~/.nvm/versions/node/*", "~/.volta/tools/image/node/*", "~/.local/share/fnm/node-versions/*/installation"},
	},
	"python": {
		name: "python", program: "python3", aliases: []string{"Python"}, usual: "3.12", conda: "python", extras: []string{"pip"}, env: pythonEnv,
		homes: []string{"$PYENV_ROOT/versions/[0-9]*", "~/.pyenv/versions/[0-9]*", "$UV_PYTHON_INSTALL_DIR/cpython-*", "~/.local/share/uv/python/cpython-*"},
	},
	"go":   {name: "go", program: "go", flag: "version", conda: "go-nocgo", env: goEnv, homes: []string{"~/sdk/go*", "/usr/lib/go-*", "/usr/local/go"}},
	"rust": {name: "rust", program: "cargo", conda: "rust", env: rustEnv, homes: []string{"$RUSTUP_HOME/toolchains/*", "~/.rustup/toolchains/*"}},
	"java": {
		name: "java", program: "javac", flag: "-version", usual: "21", conda: "openjdk", env: javaEnv,
		homes: []string{"/usr/lib/jvm/*", "~/.jdks/*", "/Library/Java/JavaVirtualMachines/*/Contents/Home", "$RUNNER_TOOL_CACHE/Java_*/*/*"},
	},
	"maven":  {name: "maven", program: "mvn", usual: "3", conda: "maven", alone: true},
	"gradle": {name: "gradle", program: "gradle", conda: "gradle", alone: true},
	"cmake":  {name: "cmake", program: "cmake", conda: "cmake"},
	"uv":     {name: "uv", program: "uv", conda: "uv"},
	"pnpm":   {name: "pnpm", program: "pnpm", usual: "10", conda: "pnpm", alone: true, npm: func(uint64) string { return "pnpm" }},
	"yarn":   {name: "yarn", program: "yarn", usual: "1", conda: "yarn", alone: true, npm: yarnPackage},
	"bun":    {name: "bun", program: "bun", conda: "bun", homes: []string{"~/.bun"}},
}

// Installable lists what can be installed, for people to read.
func Installable() string {
	return "Node, Python, Go, Rust, Java, Maven, Gradle, CMake, uv, pnpm, Yarn, Bun, Postgres, MySQL or Redis that a project asks for"
}

func (t tool) variables(i installation) []string {
	if t.env == nil {
		return nil
	}
	return t.env(i)
}

// home is the folder above the one that really holds a program.
func (i installation) home(program string) string {
	return filepath.Dir(filepath.Dir(hostfs.Resolve(filepath.Join(i.bin, program))))
}

// pythonEnv serves a runner's builds, which look for their library where they were built.
func pythonEnv(i installation) []string {
	if hostfs.Exists(i.root + ".complete") {
		return []string{"LD_LIBRARY_PATH=" + filepath.Join(i.root, "lib")}
	}
	return nil
}

// goEnv undoes conda-forge's defaults, which turn cgo off and name a compiler that is not installed.
func goEnv(i installation) []string {
	env := []string{"GOROOT=" + i.home("go")}
	if i.own && environment.HasProgram("gcc") {
		env = append(env, "CGO_ENABLED=1", "CC=gcc", "CXX=g++")
	}
	return env
}

// rustEnv also steers rustup's proxies, which a script may call by their paths.
func rustEnv(i installation) []string { return []string{"RUSTUP_TOOLCHAIN=" + i.root} }

func javaEnv(i installation) []string { return []string{"JAVA_HOME=" + i.home("javac")} }

func yarnPackage(major uint64) string {
	if major > 1 {
		return "@yarnpkg/cli-dist"
	}
	return "yarn"
}

// folder starts the names of the tool's installs.
func (t tool) folder() string { return strings.Join(append([]string{t.conda}, t.extras...), "+") }
