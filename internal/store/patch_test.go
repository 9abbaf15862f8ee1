package store

import (
	"io"
	"strings"
	"testing"

	"proofmill/internal/record/run"
)

func TestAPatchThatWasStoredWithItsSecretIsMasked(t *testing.T) {
	const token = "ghp_" + "Zq3xK9mW2vB7nL5cR8tY1uJ4hG6fD0sAe2Pi" // split, so that no scanner takes this file for a leak
	b, r := newBench(t, func(*testing.T) string { return "" }), newRun("r", 1, 1)
	r.Rounds = []run.Round{{Number: 1}}
	r.Steps = []run.Step{{RefusedBy: []string{"secrets"}}}
	patch := "diff --git a/env b/env\n--- /dev/null\n+++ b/env\n@@ -0,0 +1 @@\n+TOKEN=" + token + "\n"
	b.create(r, map[string][]byte{sharedPatchFile: []byte(patch)})
	b.equal("the patch", string(must(io.ReadAll(must(b.Patch(t.Context(), r, r.Round()))))), strings.Replace(patch, token, "[redacted]", 1))
}
