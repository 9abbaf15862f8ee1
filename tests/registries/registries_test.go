//go:build integration && linux

// Package registries_test sets projects up in the sandbox with the real package managers.
package registries_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/lang/all"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/operator"
	"proofmill/internal/sandbox"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/standin"
	"proofmill/internal/testkit/testenv"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	harness.Main(m)
}

const plainConfig = "sandbox: {kind: bubblewrap}\n"

// config adds three private registries, for one repository, to a config. It returns the file.
func (p packages) config(t *testing.T, repository, base string) string {
	dir := t.TempDir()
	entry := func(keys string) string {
		return fmt.Sprintf("{token_file: token, repositories: [%q], %s}", repository, keys)
	}
	entries := []string{
		entry(`kind: npm, packages: ["@acme"], url: "` + p.url + `/npm"`),
		entry(`kind: python, extra: true, username: ci, url: "` + p.url + `/python/simple/"`),
		entry(`kind: go, packages: [acme.example], username: ci, url: "` + p.url + `/go"`),
	}
	text := strings.Replace(base, "sandbox: {", fmt.Sprintf("sandbox: {private_hosts: [%q], registries: [%s], ", p.storage, strings.Join(entries, ", ")), 1)
	harness.Must(t, standin.Files{"config.yml": text, "token": "\ufeff" + password + "\r\n"}.Write(dir))
	return filepath.Join(dir, "config.yml")
}

// setUp runs a script as the set-up of a local repository in a folder, and returns what it printed.
func setUp(t *testing.T, configFile, folder string, files standin.Files, script string) (output string, ok bool) {
	t.Helper()
	cfg, err := operator.Load(configFile)
	harness.Must(t, err)
	s, err := sandbox.New(t.Context(), cfg.Sandbox, t.TempDir(), cfg.Files()...)
	harness.Must(t, err)
	box, err := s.WithRegistries(cfg.RegistriesFor("local", folder)).Open(sandbox.Layout{})
	harness.Must(t, err)
	defer box.Close()
	harness.Must(t, files.Write(box.Host(sandbox.Checkout)))
	var printed bytes.Buffer
	result, err := box.Run(t.Context(), sandbox.Command{
		Argv: []string{"sh", "-ec", "exec 2>&1\n" + script}, Stdout: &printed, Network: sandbox.Setup,
		Env: append(all.Languages.Env(box.Inside(sandbox.Cache)), "npm_config_fetch_retries=0", "PIP_RETRIES=0"),
	})
	harness.Must(t, err)
	return printed.String(), result.ExitCode == 0
}

type project struct {
	files  standin.Files
	script string
}

const (
	nodeManifest = `{"name":"app","version":"1.0.0","license":"MIT","dependencies":{"@acme/greeting":"1.0.0"}}`
	nodeGreets   = `; node -p "require('@acme/greeting')"`
	pythonGreets = `; .venv/bin/python -c 'import greeting; print(greeting.word)'`
)

// Each installs, throws all away but its lockfile, and installs again.
var greeters = map[string]project{
	"npm": {standin.Files{"package.json": nodeManifest}, "npm install; rm -r node_modules /cache/npm; npm ci" + nodeGreets},
	"pip": {standin.Files{"requirements.txt": "greeting==1.0\n"}, "python3 -m venv .venv; .venv/bin/pip install -r requirements.txt" + pythonGreets},
	"uv": {
		standin.Files{"pyproject.toml": "[project]\nname = 'app'\nversion = '1'\ndependencies = ['greeting']\n"},
		"uv lock; uv cache clean; uv sync --frozen" + pythonGreets,
	},
	"go": {
		standin.Files{"go.mod": "module app\n", "main.go": "package main\n\nimport \"acme.example/greeting\"\n\nfunc main() { println(greeting.Word) }\n"},
		"go mod tidy; go clean -modcache; go mod download; grep -h -o hello /cache/go-mod/acme.example/*/greeting.go",
	},
}

func TestPrivateRegistriesServeOnlyTheRepositoriesNamed(t *testing.T) {
	testenv.Need(t, "uv")
	named := t.TempDir()
	config := serve(t, true).config(t, named, plainConfig)
	for name, p := range greeters {
		t.Run(name, func(t *testing.T) {
			if output, ok := setUp(t, config, named, p.files, p.script); !ok || !strings.HasSuffix(output, "hello\n") {
				t.Errorf("set-up failed:\n%s", output)
			}
		})
	}
}

func TestTheSandboxGetsDownloadsAndNothingElse(t *testing.T) {
	registry, named := serve(t, true), t.TempDir()
	config, files := registry.config(t, named, plainConfig), greeters["npm"].files
	listing := "curl -fsS " + registry.url + "/npm/@acme%2fgreeting"
	if output, ok := setUp(t, config, named, files, listing); !ok {
		t.Fatalf("the other cases prove nothing, since this one fails: %s", output)
	}
	if output, ok := setUp(t, config, t.TempDir(), files, listing); ok {
		t.Errorf("a repository that is not named got %s", output)
	}
	for _, script := range []string{
		listing + " -X PUT -d {}",
		"curl -fsS " + registry.url + "/npm/-/npm/v1/tokens",
		"{ env; cat /proc/[0-9]*/environ ~/.npmrc ~/.yarnrc.yml /run/etc/*; } | grep -a own-passwor[d]",
	} {
		if output, ok := setUp(t, config, named, files, script); ok {
			t.Errorf("%s gave %s", script, output)
		}
	}
}

func TestTheOperatorsMirrorsMayRedirectToADownloadHost(t *testing.T) {
	testenv.Need(t, "uv")
	mirror := serve(t, false)
	config := mirror.config(t, "/elsewhere", plainConfig)
	home := t.TempDir()
	harness.Must(t, standin.Files{
		"npmrc":      "@acme:registry=" + mirror.url + "/npm/\n",
		"uv/uv.toml": "[[index]]\nurl = '" + mirror.url + "/python/simple'\ndefault = true\n",
	}.Write(home))
	for name, env := range map[string][]string{
		"npm": {"npm_config_userconfig", home + "/npmrc"}, "pip": {"PIP_INDEX_URL", mirror.url + "/python/simple"},
		"uv": {"XDG_CONFIG_HOME", home}, "go": {"GOPROXY", mirror.url + "/go"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(env[0], env[1])
			t.Setenv("GONOSUMDB", "acme.example")
			if output, ok := setUp(t, config, t.TempDir(), greeters[name].files, greeters[name].script); !ok || !strings.HasSuffix(output, "hello\n") {
				t.Errorf("set-up failed:\n%s", output)
			}
		})
	}
}

// The lockfile's host is never looked up: what it names comes from the operator's registry.
const yarnLock = `is-number@7.0.0:
  version "7.0.0"
  resolved "https://registry.yarn.invalid/is-number/-/is-number-7.0.0.tgz#7535345b896734d5f80c4d06c50955527a14f12b"
`

func TestStockSettingsAreEnough(t *testing.T) {
	manifest := `{"license":"MIT","dependencies":{"is-number":"7.0.0"}}`
	for name, p := range map[string]project{
		"go":    {nil, "go mod init m; go get github.com/google/uuid@v1.6.0; go clean -modcache; go mod download"},
		"npm":   {standin.Files{"package.json": manifest}, "npm install; rm -r /cache/npm; npm ci"},
		"pnpm":  {standin.Files{"package.json": manifest}, "npx --yes pnpm@10 install"},
		"yarn":  {standin.Files{"package.json": manifest, "yarn.lock": yarnLock}, "npx --yes yarn@1 install --frozen-lockfile; test -d node_modules/is-number"},
		"uv":    {nil, "uv venv; uv pip install six==1.16.0"},
		"cargo": {nil, "cargo init -q --name app; cargo add -q itoa@1; cargo fetch"},
	} {
		t.Run(name, func(t *testing.T) {
			if output, ok := setUp(t, "", t.TempDir(), p.files, p.script); !ok {
				t.Errorf("set-up failed:\n%s", output)
			}
		})
	}
}

// The shipped image has Debian's Python with venv, and no pip.
func TestAPythonWithoutPipStillFindsTheIndex(t *testing.T) {
	env := filepath.Join(harness.Dir(t), "python")
	harness.Must(t, exec.Command(testenv.Need(t, "/usr/bin/python3"), "-m", "venv", "--without-pip", env).Run())
	t.Setenv("PATH", env+"/bin:/usr/bin:/bin")
	t.Setenv("PIP_FIND_LINKS", "")
	if exec.Command("python3", "-c", "import pip").Run() == nil {
		t.Fatal("this Python has a pip")
	}
	if output, ok := setUp(t, "", t.TempDir(), nil, "python3 -m venv .venv; .venv/bin/pip install six==1.16.0"); !ok {
		t.Errorf("set-up failed:\n%s", output)
	}
}

func TestARunUsesTheRegistriesOfItsRepository(t *testing.T) {
	registry, dir := serve(t, true), harness.Dir(t)
	files := harness.Project()
	files["package.json"], files[".gitignore"] = nodeManifest, files[".gitignore"]+"node_modules\n"
	files[".proofmill/config.yml"] += "setup: npm install --no-package-lock --fetch-retries 0\n"
	repo := standin.Git{Dir: filepath.Join(dir, "repo"), As: "user"}
	harness.Must(t, files.Write(repo.Dir))
	harness.Must(t, standin.Files{"brief.md": "# Greet the world\n"}.Write(dir))
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"commit", "-qm", "Start"}} {
		_, err := repo.Run(args...)
		harness.Must(t, err)
	}
	config := registry.config(t, repo.Dir, harness.NewAgent(t).Config("bubblewrap"))
	out, err := exec.Command(harness.Binary(t), "run", dir+"/brief.md", "--approve", "--repo", repo.Dir, "--config", config, "--data", dir+"/data").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "Accepted") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestAStrangersCodeGetsOnlyWhatTheBaseFetched(t *testing.T) {
	f := judgetest.Alone(t, config.Config{}, judgetest.Files{
		"package.json": nodeManifest, "greet.test.js": "require('node:test')('greets', () => require('@acme/greeting'))\n",
	})
	registry, named := serve(t, true), t.TempDir()
	cfg, err := operator.Load(registry.config(t, named, plainConfig))
	f.Must(err)
	box, err := sandbox.New(t.Context(), cfg.Sandbox, t.TempDir(), cfg.Files()...)
	f.Must(err)
	const setup = "if [ -e more ]; then curl -fsS %s/npm/@acme%%2fgreeting; else npm install --prefer-offline --no-package-lock --fetch-retries 0; fi"
	f.Options.Sandbox, f.Options.Config.Setup = box.WithRegistries(cfg.RegistriesFor("local", named)), fmt.Sprintf(setup, registry.url)
	setsUp := func(untrusted bool, file string) bool {
		f.Options.Untrusted = untrusted
		bench := f.Workbench()
		_, err := bench.Baseline(t.Context())
		f.Must(err)
		run, err := bench.Test(t.Context(), f.Change(judgetest.Files{file: "x"}), testcmd.Everything())
		f.Must(err)
		return run.Count(testresult.Passed) > 0 || file == "more" && !run.SetupFailed
	}
	if cached, stranger, writer := setsUp(true, "other"), setsUp(true, "more"), setsUp(false, "more"); !cached || stranger || !writer {
		t.Errorf("a stranger got the base's packages: %t; another: %t; a writer got another: %t", cached, stranger, writer)
	}
}

func TestAProjectThatPinsAModernYarnNeedsNoConfig(t *testing.T) {
	registry, dir := serve(t, true), harness.Dir(t)
	files := standin.Files{
		"package.json":  strings.Replace(nodeManifest, "{", `{"packageManager":"yarn@4.9.2",`, 1),
		"greet.test.js": "require('node:test')('greets', () => require('node:assert').equal(require('@acme/greeting'), 'hello'))\n",
	}
	config := registry.config(t, dir, "agents: {default: {kind: command, command: [sh]}}\n"+plainConfig)
	lockfile, ok := setUp(t, config, dir, files, "npx --yes -p @yarnpkg/cli-dist@4.9.2 yarn install >log || cat log; cat yarn.lock")
	if !ok {
		t.Fatal(lockfile)
	}
	files["yarn.lock"] = lockfile
	harness.Must(t, files.Write(dir))
	_, err := standin.Git{Dir: dir}.Run("init", "-q")
	harness.Must(t, err)
	out, err := exec.Command(harness.Binary(t), "doctor", "--repo", dir, "--config", config, "--data", t.TempDir()).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "1 passed, 0 failed") {
		t.Errorf("%v\n%s", err, out)
	}
}
