//go:build integration

package environment_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/testenv"
)

func TestRustsToolchainFileChoosesTheVersionThatIsNamed(t *testing.T) {
	testenv.Need(t, "rustup")
	t.Setenv("RUSTUP_TOOLCHAIN", "")
	bin := shim(t, "pinned-cargo", "echo cargo 1.2.3")
	toolchain := filepath.Join(bin, "toolchain")
	harness.Must(t, errors.Join(os.MkdirAll(toolchain+"/bin", 0o755), os.Rename(bin+"/pinned-cargo", toolchain+"/bin/cargo")))
	f := judgetest.Alone(t, config.Config{}, judgetest.Files{
		"Cargo.toml": "[package]\nname = \"a\"\n", "src/lib.rs": "\n", "rust-toolchain.toml": fmt.Sprintf("[toolchain]\npath = %q\n", toolchain),
	})
	base, err := f.Workbench().Baseline(t.Context())
	if err != nil || base.Toolchains["cargo"] != "1.2.3" {
		t.Errorf("%v, %v", base.Toolchains, err)
	}
}
