package environment_test

import (
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/environment/toolchains"
	"proofmill/internal/sandbox"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/imageregistry"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/testenv"
	"proofmill/internal/workspace"
)

func TestAnImagesToolchainsTakeThePlaceOfTheHosts(t *testing.T) {
	if testenv.SandboxKind(t) == sandbox.None {
		testenv.Missing(t, "an image needs bubblewrap")
	}
	registry := imageregistry.Start(nil)
	defer registry.Close()
	f := judgetest.Of(t, config.Config{Image: registry.Host + "/node:1"}, judgetest.Files{"package.json": "{}", "test/a.test.js": "//", ".nvmrc": "902"})
	programs, err := imageregistry.Programs("sh", "mkdir")
	f.Must(err)
	_, err = registry.Push("node:1", imageregistry.Image{Layers: [][]imageregistry.Entry{programs, {imageregistry.File("usr/local/bin/node", "#!/bin/sh\necho v901.0.0\n")}}})
	f.Must(err)
	_, err = registry.Push("bare:1", imageregistry.Image{})
	f.Must(err)
	cfg := sandbox.Config{Tools: toolchains.Tools(), ImageRegistries: []string{registry.Host}, HostToolchainsOnly: true}
	f.Options.Sandbox, err = sandbox.New(t.Context(), cfg.InstallingIn(harness.Dir(t)), t.TempDir())
	f.Must(err)
	f.Options.Libraries = t.TempDir()

	bench := f.Workbench()
	env, err := bench.Environment(t.Context(), bench.BaseTree())
	missing := strings.Join(bench.MissingToolchains(t.Context()), " ")
	if err != nil || env.Toolchains["node"] != "901.0.0" || !strings.Contains(missing, "Node `902`, and the image has 901.0.0") {
		t.Errorf("%+v, %q, %v", env, missing, err)
	}
	if bench.BaseTree().Tree.HasProgram("git") || bench.Libraries != "" || bench.Cache == f.Options.Cache {
		t.Error("the image's commands count on the host's programs, or share its caches")
	}
	f.Options.Config.Image = registry.Host + "/bare:1"
	if _, err := workspace.NewPool(t.Context(), f.Options); err == nil || !strings.Contains(err.Error(), "its `sh` does not run") {
		t.Errorf("an image with no shell: %v", err)
	}
}
