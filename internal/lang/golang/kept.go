package golang

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strings"

	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
)

// keptScript builds each package's test program once, and starts it as go test would. go test itself loads and links for every run.
func (r runner) keptScript(dirs []string, pattern string, site testcmd.Site) string {
	arguments := []string{"-test.v=test2json", "-test.paniconexit0", "-test.timeout=" + site.Timeout.String(), "-test.run=" + pattern}
	if strings.Contains(r.Flags, " -short") {
		arguments = append(arguments, "-test.short")
	}
	script := "status=0\n"
	for _, dir := range dirs {
		program := shell.Quote(path.Join(site.Kept, site.Dir, dir, "package.test"))
		say := func(action string) string {
			line, _ := json.Marshal(event{Action: action, Package: path.Join(r.Module, dir)}) // text always encodes
			return `printf '\n%s\n' ` + shell.Quote(string(line))
		}
		build := fmt.Sprintf("[ -x %[1]s ] || %s test -c%s -o %[1]s %[4]s >/dev/null 2>&1", program, r.program(), r.Flags, shell.Quote(dir))
		run := fmt.Sprintf("%s\nif (cd %s && %s %s); then %s; else status=1; %s; fi", say("start"), shell.Quote(dir), program, shell.Quote(arguments...), say("pass"), say("fail"))
		// go test says which package does not build, and why, in the form that its report has.
		explain := fmt.Sprintf("status=1; %s test%s -json -run '^$' %s", r.program(), r.Flags, shell.Quote(dir))
		script += fmt.Sprintf("if %s; then %s; else %s; fi\n", build, run, explain)
	}
	return script + "exit $status"
}

// framed matches the lines with which a test program says that a test starts, goes on or ends.
var framed = regexp.MustCompile(`\x16 *(?:=== (RUN|PAUSE|CONT|NAME) *(\S*)|--- (PASS|FAIL|SKIP): (\S+))`)

// programOutput turns what a test program prints into the events that go test would make of it.
type programOutput struct {
	// pkg is empty unless a program runs.
	pkg  string
	test string
}

func (p *programOutput) events(line string) []event {
	frame := framed.FindStringSubmatch(line)
	if frame == nil {
		return []event{{Action: "output", Package: p.pkg, Test: p.test, Output: strings.ReplaceAll(line, "\x16", "")}}
	}
	p.test = frame[2] + frame[4]
	if p.test == "" || frame[1] == "NAME" {
		return nil
	}
	return []event{{Action: strings.ToLower(frame[1] + frame[3]), Package: p.pkg, Test: p.test}}
}
