package repoconfig

// Health sets the thresholds of the health gate.
type Health struct {
	Mode string `yaml:"mode" json:"mode,omitempty"`
}

// Browser says how to start a web project and check it.
type Browser struct {
	Start string `yaml:"start" json:"start,omitempty"`
}
