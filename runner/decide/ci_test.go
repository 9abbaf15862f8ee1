package decide

import (
	"testing"

	"proofmill/forge"
)

func TestOnlyPolicyAndInfrastructureAreBeyondCode(t *testing.T) {
	for job, want := range map[forge.FailedJob]bool{
		{Name: "DCO"}: true, {Name: "license/cla"}: true, {Name: "Lint PR title"}: true,
		{Name: "test", Output: "The runner has received a shutdown signal."}:          true,
		{Name: "deploy", Output: "Error: Input required and not supplied: api-token"}: true,
		{Name: "clang-tidy"}: false, {Name: "class-tests"}: false, {Name: "test (labels)"}: false,
		{Name: "test", Output: "TestFetch: got 403, connection timed out"}: false,
	} {
		if _, got := beyondCode(job); got != want {
			t.Errorf("%+v: got %t", job, got)
		}
	}
}
