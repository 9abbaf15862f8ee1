package secrets

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	pemMarker = regexp.MustCompile(`(?i)-----(BEGIN|END)[ A-Z0-9_-]{0,100}?PRIVATE KEY`)
	base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{16,}`)
	// derStart is how a key's structure begins in base64. It is too regular to look random.
	derStart = regexp.MustCompile(`^M(I[GHI]|[C-H].CAQ)`)
	unescape = strings.NewReplacer(`\/`, "/", `\n`, "\n")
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
	const longerThanAName, partOfAKey = 48, 32
	keyLike := 0
	for _, run := range base64Run.FindAllString(unescape.Replace(body), -1) {
		if len(run) >= longerThanAName && varied(run) {
			return true
		}
		if derStart.MatchString(run) || looksRandom(run) {
			keyLike += len(run)
		}
	}
	return keyLike >= partOfAKey
}

// varied tells encoded bytes from a placeholder such as a row of X.
func varied(run string) bool {
	seen := map[rune]bool{}
	for _, r := range run {
		seen[r] = true
	}
	return len(seen) >= 10
}

// looksRandom tells a short line of base64 from a name in camel case.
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
