// Package templates holds everything that people or agents read: pipelines,
// steps, prompts, comments, and the files that the command line writes.
package templates

import "embed"

// Files has the folders pipelines, steps, prompts, comments and scaffold.
//
//go:embed pipelines steps prompts comments scaffold
var Files embed.FS
