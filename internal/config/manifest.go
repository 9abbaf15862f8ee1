package config

import (
	"github.com/goccy/go-yaml"

	"proofmill"
)

// Manifest describes a GitHub App, as GitHub takes it.
type Manifest struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	URL         string `json:"url"`
	Hook        struct {
		URL    string `json:"url"`
		Active bool   `json:"active"`
	} `json:"hook_attributes"`
	Public       bool              `json:"public"`
	Permissions  map[string]string `json:"default_permissions"`
	Events       []string          `json:"default_events,omitempty"`
	RedirectURL  string            `json:"redirect_url"`
	SetupURL     string            `json:"setup_url"`
	CallbackURLs []string          `json:"callback_urls"`
}

// AppManifest reads the app.yml that was built into the binary.
func AppManifest() (manifest Manifest, err error) {
	err = yaml.UnmarshalWithOptions([]byte(proofmill.AppManifest), &manifest, yaml.Strict())
	return manifest, err
}
