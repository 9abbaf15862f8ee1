// Package proofmill holds app.yml, the one source of the GitHub App's manifest.
// It is here because a package can embed no file from above its own folder.
package proofmill

import _ "embed"

// AppManifest is the text of app.yml.
//
//go:embed app.yml
var AppManifest string
