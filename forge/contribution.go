package forge

// Contribution is a pull request of anybody's, as it now stands.
type Contribution struct {
	Pull
	Title string
	// Into is its base branch.
	Into     string
	Author   User
	FromFork bool
}
