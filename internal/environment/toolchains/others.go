package toolchains

import (
	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/rootfs"
)

// otherTools lets other toolchains, and the managers of their versions, work in the sandbox.
func otherTools() sandbox.Tools {
	return sandbox.Tools{
		Hints: rootfs.Hints{
			InstallSigns:  []string{"installs"},
			Programs:      []string{"go", "node", "python3", "cargo", "java", "javac", "mvn", "gradle", "cmake", "uv", "pnpm", "yarn", "bun"},
			PathVariables: map[string]string{"JAVA_HOME": "", "RBENV_ROOT": "", "ASDF_DATA_DIR": "", "MISE_DATA_DIR": ""},
			Variables:     []string{"RBENV_VERSION"},
			Etc:           []string{"chromium", "chromium.d", "java*", "maven/m2.conf", "maven/logging", "php"},
		},
	}
}
