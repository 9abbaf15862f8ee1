package secrets

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	pemMarker = regexp.MustCompile(`(?i)-----(BEGIN|END)[ A-Z0-9_-]{0,100}?PRIVATE KEY`)
	// base64Run is longer than a name.
	base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{48,}`)
	// seam is what stands between two pieces of a key in a file, a comment or a string.
	seam = regexp.MustCompile("[\\s\"'`,.#*>\\\\]+")
	// keyStart is how a DER or OpenSSH key begins in base64. It is too regular to look random.
	keyStart = regexp.MustCompile(`^[+/]*(M(I[GHI]|[C-H].CAQ)|b3BlbnNz)`)
	unescape = strings.NewReplacer(`\/`, "/", `\n`, "\n", `\r`, "\n")
)

// breakEmptyMarkers puts a NUL into each opening PEM marker that no key follows, as in code that parses keys.
// Dropping such a finding afterwards would not do: its match can take in the marker of a real key.
func breakEmptyMarkers(text string) string {
	var out strings.Builder
	done, markers := 0, pemMarker.FindAllStringSubmatchIndex(text, -1)
	for i, marker := range markers {
		word, end := marker[2], len(text)
		if i+1 < len(markers) {
			end = markers[i+1][0]
		}
		if strings.EqualFold(text[word:marker[3]], "BEGIN") && !holdsKey(text[marker[1]:end]) {
			out.WriteString(text[done:word] + "\x00")
			done = word
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// holdsKey looks for encoded bytes, however they are wrapped or quoted.
// The shortest key, an Ed25519 one, takes 64 characters.
func holdsKey(body string) bool {
	body = unescape.Replace(body)
	// Prose without its spaces is long and varied too, so pieces count only if they look like a key once joined.
	return slices.ContainsFunc(base64Run.FindAllString(body, -1), varied) ||
		slices.ContainsFunc(base64Run.FindAllString(seam.ReplaceAllString(body, ""), -1), func(run string) bool {
			return keyStart.MatchString(run) || looksRandom(run)
		})
}

// varied tells encoded bytes from a placeholder such as a row of X.
func varied(run string) bool {
	seen := map[rune]bool{}
	for _, r := range run {
		seen[r] = true
	}
	return len(seen) >= 10
}

// looksRandom tells base64 from words or a name in camel case.
// The first moves between capitals, small letters and digits at six characters in ten, the second at about three.
func looksRandom(run string) bool {
	moves := 0
	for i := 1; i < len(run); i++ {
		a, b := rune(run[i-1]), rune(run[i])
		if unicode.IsUpper(a) != unicode.IsUpper(b) || unicode.IsLower(a) != unicode.IsLower(b) {
			moves++
		}
	}
	return 2*moves >= len(run)-1
}
