// Package toolchains reads how the host's toolchains are installed, and which registries they use.
//
// It asks the operator's own tools, away from any repository, and passes on none of their credentials.
package toolchains

import "proofmill/internal/sandbox"

// Tools is what the sandbox must know to let the host's toolchains work inside it.
func Tools() sandbox.Tools {
	return otherTools().Plus(goTools()).Plus(nodeTools()).Plus(pythonTools()).Plus(rustTools()).Plus(javaTools())
}
