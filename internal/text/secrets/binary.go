package secrets

import "bytes"

// minRun is shorter than any secret that a rule knows.
const minRun = 12

// textOf returns what is worth scanning, with every line at its number. Of binary content that is the runs of ASCII:
// the rest holds the keywords of most rules by chance, and they would all be compiled and tried on it.
func textOf(content []byte) string {
	if bytes.IndexByte(content, 0) < 0 {
		return string(content)
	}
	var text, run []byte
	endRun := func() {
		if len(run) >= minRun {
			text = append(append(text, run...), ' ')
		} else {
			text = append(text, bytes.Repeat([]byte{'\n'}, bytes.Count(run, []byte{'\n'}))...)
		}
		run = run[:0]
	}
	for _, b := range content {
		switch {
		case b == 0: // without its NULs, UTF-16 reads as ASCII
		case ' ' <= b && b <= '~' || b == '\n' || b == '\r' || b == '\t':
			run = append(run, b)
		default:
			endRun()
		}
	}
	endRun()
	return string(text)
}
