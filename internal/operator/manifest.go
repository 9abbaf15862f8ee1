package operator

import (
	"github.com/goccy/go-yaml"

	"proofmill"
)

// Manifest describes a GitHub App, as GitHub takes it.
type Manifest struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	URL         string `json:"url"`
	// Hook is nil for an App that is sent nothing.
	Hook         *Hook             `json:"hook_attributes,omitempty"`
	Public       bool              `json:"public"`
	Permissions  map[string]string `json:"default_permissions"`
	Events       []string          `json:"default_events,omitempty"`
	RedirectURL  string            `json:"redirect_url"`
	SetupURL     string            `json:"setup_url"`
	CallbackURLs []string          `json:"callback_urls"`
}

// Hook is where an App's deliveries go.
type Hook struct {
	URL    string `json:"url"`
	Active bool   `json:"active"`
}

// AppManifest reads the app.yml that was built into the binary.
func AppManifest() (manifest Manifest, err error) {
	err = yaml.UnmarshalWithOptions([]byte(proofmill.AppManifest), &manifest, yaml.Strict())
	return manifest, err
}
