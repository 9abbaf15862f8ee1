package project

import (
	"regexp"
	"strings"
)

var (
	// alias matches a command that runs another script. Its groups are the name and the arguments.
	alias = regexp.MustCompile(`^(?:npm run(?:-script)?|pnpm(?: run)?|yarn(?: run)?)(?: -s| --silent)? ([\w:.-]+)(?: --( [^;|&]*))?$`)
	// ownShell matches a script that would mean something else among other commands.
	ownShell = regexp.MustCompile(`[;|#\n]|(?:^|&&\s*)(?:cd|export|exit|exec|set)\b|\bnpm_`)
)

// packageScripts is the "scripts" of a package.json.
type packageScripts map[string]any

// spelledOut returns a script with the scripts that it runs written in place, so that its test runner shows.
func (p packageScripts) spelledOut(name string) string {
	return p.expand(p.text(name), true, map[string]bool{name: true})
}

func (p packageScripts) text(name string) string {
	script, _ := p[name].(string)
	return strings.TrimSpace(script)
}

// expand writes each script out once at most, which ends cycles.
func (p packageScripts) expand(script string, alone bool, used map[string]bool) string {
	commands := strings.Split(script, " && ")
	alone = alone && len(commands) == 1
	for i, command := range commands {
		m := alias.FindStringSubmatch(strings.TrimSpace(command))
		if m == nil || used[m[1]] || p.text(m[1]) == "" {
			continue
		}
		if inner := p.prepared(m[1]) + m[2]; alone || !ownShell.MatchString(inner) {
			used[m[1]] = true
			commands[i] = p.expand(inner, alone, used)
		}
	}
	return strings.Join(commands, " && ")
}

// prepared leaves out the script that follows, which tends to audit or upload.
func (p packageScripts) prepared(name string) string {
	if before := p.text("pre" + name); before != "" {
		return before + " && " + p.text(name)
	}
	return p.text(name)
}
