package gates

import (
	"slices"
	"strings"

	"proofmill/internal/config"
)

// Defined leaves out of a list the names of gates that a config does not have, as when the base branch has dropped one.
func Defined(cfg config.Config, names []string) (defined []string) {
	known := Known(cfg)
	for _, name := range names {
		if slices.Contains(known, strings.TrimSuffix(name, Blocking)) {
			defined = append(defined, name)
		}
	}
	return defined
}
