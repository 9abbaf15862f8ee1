package workspace_test

import (
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/testkit/judgetest"
)

func TestWhatCannotBeEncodedHasNoKey(t *testing.T) {
	f := judgetest.Of(t, config.Config{}, judgetest.Files{"README.md": "A\n"})
	bench := f.Workbench()
	if key, err := bench.Key(t.Context(), bench.BaseTree(), func() {}); err == nil {
		t.Errorf("key = %s", key)
	}
}
