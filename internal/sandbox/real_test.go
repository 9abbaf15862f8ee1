//go:build integration

package sandbox_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"proofmill/internal/environment/toolchains"
	"proofmill/internal/sandbox"
	"proofmill/internal/testkit/testenv"
)

func TestToolchainsOnPathWorkInside(t *testing.T) {
	for tool, script := range map[string]string{
		"go":      `echo 'package main; func main() { println("hello") }' > main.go; go run main.go`,
		"node":    `npm exec --offline -c "node -p '\"hello\"'"`,
		"python3": `python3 -m venv --without-pip env; env/bin/python -c 'import ssl; print("hello")'`,
		"cargo":   `cargo init -q --name hello; cargo run -q`,
		"gcc":     `echo 'int puts(const char *); int main() { puts("hello"); }' | gcc -x c -; ./a.out`,
		"java":    `echo 'class A { public static void main(String[] a) { System.out.println("hello"); } }' > A.java; java A.java`,
	} {
		t.Run(tool, func(t *testing.T) {
			if _, err := exec.LookPath(tool); err != nil {
				t.Skip("only the toolchains that this host has are tried")
			}
			if output := succeeds(t, newBox(t, sandbox.Config{Tools: toolchains.Tools()}), script); !strings.Contains(strings.ToLower(output), "hello") {
				t.Errorf("output = %q", output)
			}
		})
	}
}

func TestPostgresRunsAsAService(t *testing.T) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // Debian keeps it off PATH
	bin := filepath.Dir(testenv.Need(t, append(found, "initdb")[0]))
	db := sandbox.Service{
		Name: "db", Run: bin + "/initdb --no-sync -D /tmp/db && " + bin + "/postgres -D /tmp/db",
		Ready: bin + "/pg_isready -h 127.0.0.1",
	}
	c := sandbox.Command{Services: []sandbox.Service{db}}
	if _, output := run(t, newBox(t, sandbox.Config{}), c, bin+"/psql -h 127.0.0.1 -Atc 'select 6*7' postgres"); output != "42\n" {
		t.Errorf("output = %q", output)
	}
}

func TestChromiumRunsInside(t *testing.T) {
	testenv.Need(t, "chromium")
	const script = `echo '<script>document.write(6*7)</script>' > page.html
		chromium --headless --disable-gpu --disable-background-networking --dump-dom file://$PWD/page.html `
	for flags, cfg := range map[string]sandbox.Config{"--no-sandbox": {}, "": {UserNamespaces: true}} {
		cfg.Tools = toolchains.Tools()
		if output := succeeds(t, newBox(t, cfg), script+flags); !strings.Contains(output, "<body>42") {
			t.Errorf("flags %q: %s", flags, output)
		}
	}
}

// The sandbox is entered differently by root and by others, so root repeats the quick tests as another user.
func TestAsAnOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests already run as one")
	}
	const user = 65532
	home, err := os.MkdirTemp("", "user")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(home)) })
	self, err := os.Executable()
	check(t, err)
	program, err := os.ReadFile(self)
	check(t, err)
	check(t, os.Chown(home, user, user))
	cmd := exec.CommandContext(t.Context(), write(t, home+"/tests", string(program)), "-test.skip=Inside$")
	cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "PROOFMILL_TEST_STRICT=" + os.Getenv("PROOFMILL_TEST_STRICT")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: user, Gid: user}}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
