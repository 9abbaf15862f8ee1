package toolchains

import (
	_ "embed"
	"regexp"

	"proofmill/internal/sandbox/registry"
)

//go:embed list_versions.sh
var listVersions string

// askedWith describes how a client lists the versions of a package whose name matches a pattern.
func askedWith(client, example, name string) *registry.Lookup {
	return &registry.Lookup{Client: client, Example: example, Name: regexp.MustCompile("^(?:" + name + ")$"), Script: listVersions}
}
