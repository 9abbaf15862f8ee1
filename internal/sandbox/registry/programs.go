package registry

import (
	"context"
	"os/exec"
	"path/filepath"
)

type programsKey struct{}

// WithPrograms names folders in which a Manager's Ask finds the tools that are not on the host's PATH.
func WithPrograms(ctx context.Context, dirs []string) context.Context {
	return context.WithValue(ctx, programsKey{}, dirs)
}

func programsOf(ctx context.Context) []string {
	dirs, _ := ctx.Value(programsKey{}).([]string)
	return dirs
}

// LookPath prefers the operator's own tool, which knows the operator's settings.
func LookPath(ctx context.Context, name string) (string, error) {
	program, err := exec.LookPath(name)
	for _, dir := range programsOf(ctx) {
		if err != nil {
			program, err = exec.LookPath(filepath.Join(dir, name))
		}
	}
	return program, err
}
