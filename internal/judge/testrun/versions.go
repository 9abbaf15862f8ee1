package testrun

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"time"
)

// knownVersions saves asking a program again until its file changes.
var knownVersions sync.Map

var versionNumber = regexp.MustCompile(`\d+\.\d+\S*`)

// versions asks the operator's toolchains, away from any repository. One that is missing is left out.
func versions(ctx context.Context, commands [][]string) map[string]string {
	found := map[string]string{}
	for _, command := range commands {
		if version := versionOf(ctx, command); version != "" {
			found[command[0]] = version
		}
	}
	return found
}

func versionOf(ctx context.Context, command []string) string {
	program, err := exec.LookPath(command[0])
	if err != nil {
		return ""
	}
	info, err := os.Stat(program)
	if err != nil {
		return ""
	}
	// A version manager's shim stays the same while the version behind it changes, hence the hour.
	key := [3]any{program, info.ModTime(), time.Now().Truncate(time.Hour)}
	if version, known := knownVersions.Load(key); known {
		return version.(string)
	}
	cmd := exec.CommandContext(ctx, program, command[1:]...)
	cmd.Dir = "/"
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	version := string(versionNumber.Find(out))
	knownVersions.Store(key, version)
	return version
}
