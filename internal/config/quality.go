package config

import (
	"errors"
	"strings"
	"time"
)

// Health sets the health gate. A limit that is left out has its default.
type Health struct {
	// Mode is block or warn. Setting it makes health one of the repository's own gates.
	Mode          string `yaml:"mode" json:"mode,omitempty"`
	Cyclomatic    Limit  `yaml:"cyclomatic" json:"cyclomatic,omitempty"`
	Cognitive     Limit  `yaml:"cognitive" json:"cognitive,omitempty"`
	FunctionLines Limit  `yaml:"function_lines" json:"function_lines,omitempty"`
	Depth         Limit  `yaml:"depth" json:"depth,omitempty"`
	Parameters    Limit  `yaml:"parameters" json:"parameters,omitempty"`
	FileLines     Limit  `yaml:"file_lines" json:"file_lines,omitempty"`
	// Duplication is a percentage.
	Duplication Limit        `yaml:"duplication" json:"duplication,omitempty"`
	Cycles      Limit        `yaml:"cycles" json:"cycles,omitempty"`
	Rules       []ImportRule `yaml:"rules" json:"rules,omitempty"`
	Ignore      []string     `yaml:"ignore" json:"ignore,omitempty"`
}

// Limit is a threshold, or Off.
type Limit int

// Off switches a measure off.
const Off Limit = -1

// UnmarshalYAML takes a positive number, on or off.
func (l *Limit) UnmarshalYAML(decode func(any) error) error {
	var word string
	if err := decode(&word); err != nil {
		return err
	}
	switch strings.ToLower(word) {
	case "off", "false":
		*l = Off
		return nil
	case "on", "true":
		return nil
	}
	if err := decode((*int)(l)); err != nil || *l > 0 {
		return err
	}
	return errors.New("a limit is a positive number, or off")
}

// ImportRule forbids some files to import others, or some packages.
type ImportRule struct {
	From string   `yaml:"from" json:"from"`
	Deny []string `yaml:"deny" json:"deny"`
}

// Browser says how to start a web project and check it.
type Browser struct {
	Start string   `yaml:"start" json:"start,omitempty"`
	URL   string   `yaml:"url" json:"url,omitempty"`
	Pages []string `yaml:"pages" json:"pages,omitempty"`
	// Run starts the project's own browser tests.
	Run string `yaml:"run" json:"run,omitempty"`
	// Screenshots is a glob of the images that Run leaves.
	Screenshots string        `yaml:"screenshots" json:"screenshots,omitempty"`
	Timeout     time.Duration `yaml:"timeout" json:"timeout,omitempty"`
}
