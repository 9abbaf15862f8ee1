package forge

import (
	"strconv"
	"strings"
)

const (
	// BranchFolder is a name that git cannot give to a branch and to a folder of branches at once.
	BranchFolder = "proofmill"
	// BranchPrefix starts the name of a branch that is published.
	BranchPrefix = BranchFolder + "/"
	// FlatBranchPrefix replaces BranchPrefix in a repository that has a branch named
	// BranchFolder. It has two hyphens because people name their own branches "proofmill-config".
	FlatBranchPrefix = BranchFolder + "--"
)

// IsRunBranch reports whether a branch has the kind of name that runs publish.
func IsRunBranch(name string) bool {
	return strings.HasPrefix(name, BranchPrefix) || strings.HasPrefix(name, FlatBranchPrefix)
}

// IssueOfBranch is the number of the issue that a run's branch is named after, or 0.
func IssueOfBranch(name string) int {
	name = strings.TrimPrefix(strings.TrimPrefix(name, BranchPrefix), FlatBranchPrefix)
	digits, _, _ := strings.Cut(name, "-")
	number, _ := strconv.Atoi(digits)
	return number
}
