package testrun

import (
	"context"
	"os/exec"
	"slices"

	"proofmill/internal/lang"
)

// Lacking is the function of that name for the base.
func (w *Workbench) Lacking(ctx context.Context) []string { return Lacking(ctx, w.base.Project) }

// Lacking names the versions of toolchains that a project pins and the host does not have, a sentence each.
func Lacking(ctx context.Context, project *lang.Project) (lacking []string) {
	ask := func(command []string) string {
		if slices.ContainsFunc(project.Toolchains, func(usual []string) bool { return slices.Equal(usual, command) }) {
			return versionOf(ctx, command)
		}
		cmd := exec.CommandContext(ctx, command[0], command[1:]...)
		cmd.Dir = "/"
		out, _ := cmd.Output() // a program that is missing has no version
		return string(out)
	}
	for _, pin := range project.Pins() {
		if phrase := pin.Lacking(ask); phrase != "" {
			lacking = append(lacking, phrase)
		}
	}
	return lacking
}
