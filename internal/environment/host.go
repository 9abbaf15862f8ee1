package environment

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"proofmill/internal/lang"
	"proofmill/internal/sandbox/registry"
)

// HasProgram reports whether commands will find a program on PATH.
func HasProgram(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}

// ProgramStamp tells one version of a program on PATH from another, without starting it. It is empty if there is none.
func ProgramStamp(name string) string {
	program, _ := exec.LookPath(name)
	info, err := os.Stat(program)
	if err != nil {
		return ""
	}
	return fmt.Sprint(program, info.ModTime().Unix())
}

// MissingToolchains names the versions that a repository pins and its commands will not get, a sentence each.
// It asks the host for what the environment does not say.
func (e Environment) MissingToolchains(ctx context.Context, repository *lang.Repository) (missing []string) {
	answers := map[string]string{}
	for _, pin := range repository.Pins() {
		ask := func(command []string) string {
			if version := e.Toolchains[command[0]]; version != "" && slices.Equal(command, pin.Asks[0]) {
				return version
			}
			key := fmt.Sprint(command)
			if _, asked := answers[key]; !asked {
				answers[key] = registry.Output(ctx, nil, command...)
			}
			return answers[key]
		}
		if phrase := pin.Unmet(ask); phrase != "" {
			missing = append(missing, phrase)
		}
	}
	return missing
}
