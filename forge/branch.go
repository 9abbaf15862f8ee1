package forge

import "strings"

const (
	// BranchFolder is a name that git cannot give to a branch and to a folder of branches at once.
	BranchFolder = "proofmill"
	// BranchPrefix starts the name of a branch that is published.
	BranchPrefix = BranchFolder + "/"
	// FlatBranchPrefix starts it in a repository that has a branch named BranchFolder.
	// It has two hyphens because people name their own branches "proofmill-config".
	FlatBranchPrefix = BranchFolder + "--"
)

// IsRunBranch reports whether a branch is named as those that runs publish.
func IsRunBranch(name string) bool {
	return strings.HasPrefix(name, BranchPrefix) || strings.HasPrefix(name, FlatBranchPrefix)
}
