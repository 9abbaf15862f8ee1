package testcmd

import "proofmill/internal/lang/shell"

// Shim stands in for a program in an agent's shell, where plain use of it would not find what set-up installed.
type Shim struct {
	Program string
	// Script is for sh. It gets the program's arguments, and the project's folder in $project.
	Script string
}

// Shimmed is a Runner whose Command needs shims in the sandbox.
type Shimmed interface {
	// Shims is given where the checkout is.
	Shims(root string) []Shim
}

// Respelled is a Runner whose Command is written otherwise in the sandbox.
type Respelled interface {
	SandboxCommand(dir string) string
}

// Shims are those with which InSandbox works.
func (u Unit) Shims(root string) []Shim {
	if runner, needs := u.Runner.(Shimmed); needs {
		return runner.Shims(root)
	}
	return nil
}

// InSandbox is how an agent runs the unit's tests, from the repository's root.
func (u Unit) InSandbox() string {
	command := u.Typed()
	if runner, differs := u.Runner.(Respelled); differs {
		command = shell.InFolder(u.Dir, runner.SandboxCommand(u.Dir))
	}
	if u.Before != "" {
		return u.Before + " && " + command
	}
	return command
}
