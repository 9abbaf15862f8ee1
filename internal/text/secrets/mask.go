package secrets

import (
	"bytes"
	"io"
	"slices"
	"strings"
)

const (
	mark = "[redacted]"
	// Withheld stands for a text that could not be cleared of secrets.
	Withheld = "[withheld: it may hold secrets]"
)

// Overflowed reports whether a scan stopped looking, so that more may be there than it found.
func Overflowed(leaks []Leak) bool { return len(leaks) >= maxLeaks }

// Mask returns text with each secret in it replaced. Text that could not be scanned is withheld whole.
func Mask(text string) string {
	leaks, err := Scan(strings.NewReader(" " + strings.ReplaceAll(text, "\n", "\n ")))
	if err != nil || Overflowed(leaks) {
		return Withheld
	}
	for _, leak := range leaks {
		if leak.Secret != "" {
			text = strings.ReplaceAll(text, leak.Secret, "[secret]")
		}
	}
	return text
}

// Pieces are the parts of a secret that give it away, since output may hold it indented, quoted or a line at a time.
func (l Leak) Pieces() (pieces []string) {
	for line := range strings.Lines(strings.ReplaceAll(l.Secret, `\n`, "\n")) {
		piece := strings.Trim(line, " \t\r\n\"'`+,")
		if piece != "" && !strings.HasPrefix(piece, "-----") {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// Blot takes a file's leaks out of its content, and leaves every line at its number.
// A secret that was found encoded goes with its whole line.
func Blot(content []byte, leaks []Leak) []byte {
	var encoded []int
	original := content
	for _, leak := range leaks {
		if !bytes.Contains(original, []byte(leak.Secret)) {
			for line := range strings.Count(leak.Secret, "\n") + 1 {
				encoded = append(encoded, leak.Line+line)
			}
		}
		for _, piece := range leak.Pieces() {
			content = bytes.ReplaceAll(content, []byte(piece), []byte(mark))
		}
	}
	if len(encoded) == 0 {
		return content
	}
	var blotted []byte
	number := 0
	for line := range bytes.Lines(content) {
		number++
		if slices.Contains(encoded, number) {
			line = []byte(mark + "\n")
		}
		blotted = append(blotted, line...)
	}
	return blotted
}

// MaskPatch returns a patch without the secrets that its lines add.
func MaskPatch(patch io.Reader) (io.Reader, error) {
	text, err := io.ReadAll(patch)
	if err != nil {
		return nil, err
	}
	leaks, err := Scan(bytes.NewReader(text))
	hidden := slices.ContainsFunc(leaks, func(leak Leak) bool {
		return slices.ContainsFunc(leak.Pieces(), func(piece string) bool { return !bytes.Contains(text, []byte(piece)) })
	})
	if err != nil || hidden || Overflowed(leaks) {
		return strings.NewReader(Withheld + "\n"), nil
	}
	for _, leak := range leaks {
		for _, piece := range leak.Pieces() {
			text = bytes.ReplaceAll(text, []byte(piece), []byte(mark))
		}
	}
	return bytes.NewReader(text), nil
}
