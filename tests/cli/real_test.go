//go:build integration

package cli_test

import (
	"testing"

	"proofmill/internal/testkit/testenv"
)

func TestScriptsWithRealTools(t *testing.T) {
	for _, program := range []string{"oxlint", "biome", "ruff", "flake8", "chromium", "python3"} {
		testenv.Need(t, program)
	}
	runScripts(t, "real")
}
