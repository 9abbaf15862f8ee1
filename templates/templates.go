// Package templates holds everything that people or agents read: pipelines,
// steps, prompts and comments.
package templates

import "embed"

// Files has the folders pipelines, steps, prompts and comments.
//
//go:embed pipelines steps prompts comments
var Files embed.FS
