package rust

import (
	"slices"
	"strings"
)

// slowTests follows the tests that the harness says are taking long, which is all that it tells of a test before its end.
type slowTests struct{ names []string }

func (s *slowTests) watching(next func([]byte) []byte) func([]byte) []byte {
	return func(raw []byte) []byte {
		rest, isTest := strings.CutPrefix(string(raw), "test ")
		slow, _, isSlow := strings.Cut(rest, " has been running for over ")
		name, result, _ := strings.Cut(rest, " ... ")
		switch {
		case !isTest:
		case isSlow:
			s.names = append(s.names, slow)
		case result == "" && !strings.HasSuffix(rest, "\n"):
			// With one thread a name is printed as its test starts, and is seen once the run has been stopped.
			s.names = append(s.names, name)
		default:
			s.names = slices.DeleteFunc(s.names, func(n string) bool { return n == name || strings.HasPrefix(name, n+" - ") })
		}
		return next(raw)
	}
}

func (s *slowTests) running() []string { return slices.Clone(s.names) }
