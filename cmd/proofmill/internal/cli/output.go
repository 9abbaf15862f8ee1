package cli

import (
	"encoding/json"
	"os"
)

// Example ends a command's help.
func Example(lines ...string) string {
	text := "Example:\n"
	for _, line := range lines {
		text += "\n    " + line
	}
	return text
}

func PrintJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

type JSONFlag struct {
	JSON bool `help:"Print JSON on standard output."`
}
