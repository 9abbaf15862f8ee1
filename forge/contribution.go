package forge

// Contribution is a pull request of anybody's, as it now stands.
type Contribution struct {
	Pull
	Title string
	// Into is the branch that a merge would change: the pull request's base, or the trunk of its stack.
	Into   string
	Author User
	// Branch is the head branch; empty for a fork.
	Branch string
}

// IsOwn reports whether the bot opened the pull request for a run.
func (c Contribution) IsOwn(self User) bool { return c.Author.ID == self.ID && IsRunBranch(c.Branch) }
