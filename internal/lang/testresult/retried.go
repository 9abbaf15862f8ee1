package testresult

import "slices"

// OnceEach makes one result of a test that a report lists again after each failure.
//
// Two tests may also just share a name. So a pass takes the place of a failure
// only where the exit status agrees, and a failure only of one that reads the same.
func OnceEach(tests []Test, exitCode int) []Test {
	merged := mergeRetries(tests)
	if exitCode != 0 && !slices.ContainsFunc(merged, Is(Failed)) {
		return tests
	}
	return merged
}

func mergeRetries(tests []Test) []Test {
	var merged []Test
	latest := map[string]int{}
	for _, t := range tests {
		i, listed := latest[t.ID()]
		retried := listed && t.Real() && merged[i].Status == Failed
		switch {
		case retried && t.Status == Passed:
			t.Flaky = true
			merged[i] = t
		case retried && t.Status == Failed && slices.Equal(t.Steady(), merged[i].Steady()):
		default:
			latest[t.ID()] = len(merged)
			merged = append(merged, t)
		}
	}
	return merged
}
