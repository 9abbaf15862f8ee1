package secrets

import "strings"

// Mask returns text with each secret in it replaced. Text that could not be scanned is withheld whole.
func Mask(text string) string {
	leaks, err := Scan(strings.NewReader(" " + strings.ReplaceAll(text, "\n", "\n ")))
	if err != nil || len(leaks) >= maxLeaks {
		return "[withheld: it may hold secrets]"
	}
	for _, leak := range leaks {
		if leak.Secret != "" {
			text = strings.ReplaceAll(text, leak.Secret, "[secret]")
		}
	}
	return text
}
