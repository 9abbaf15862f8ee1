package forge

// Standing is what a forge says of the bot's own account.
type Standing struct {
	Name string
	// App is nil where there are no Apps.
	App           *Grant
	Installations []Grant
}

// Grant is what an App asks for, or what one installation of it was given.
type Grant struct {
	// Holder is the account that an installation is on.
	Holder      string
	Permissions map[string]string
	Events      []string
	Suspended   bool
}
