package forge

// Contribution is a pull request of anybody's, as it now stands.
type Contribution struct {
	Pull
	Title string
	// Into is the branch that merging it would change: its base, or for one in a stack that stack's trunk.
	Into   string
	Author User
	// Branch is its own branch; empty for a fork's.
	Branch string
}

// IsOwn reports whether the bot opened the pull request for a run.
func (c Contribution) IsOwn(self User) bool { return c.Author.ID == self.ID && IsRunBranch(c.Branch) }
