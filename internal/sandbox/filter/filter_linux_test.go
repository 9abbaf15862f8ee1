package filter

import (
	"slices"
	"testing"

	"github.com/elastic/go-seccomp-bpf/arch"
)

// A misspelt name would be dropped as one that the architecture lacks.
func TestEveryNameIsASystemCall(t *testing.T) {
	all := slices.Concat(absent, forbidden, nesting)
	if known := existing(arch.X86_64, all); !slices.Equal(known, all) {
		t.Errorf("of %q only %q exist", all, known)
	}
}
