// Package all lists the languages.
package all

import (
	"proofmill/internal/lang"
	"proofmill/internal/lang/cmake"
	"proofmill/internal/lang/golang"
	"proofmill/internal/lang/java"
	"proofmill/internal/lang/javascript"
	"proofmill/internal/lang/junit"
	"proofmill/internal/lang/python"
	"proofmill/internal/lang/rust"
)

// Languages are the languages that need no config, in the order in which their tests run.
var Languages = lang.Set{
	Known: []lang.Language{
		golang.Language{},
		javascript.Language{},
		python.Language{},
		rust.Language{},
		java.Language{},
	},
	LastResort: cmake.Language{},
	Other:      junit.Language{},
}
