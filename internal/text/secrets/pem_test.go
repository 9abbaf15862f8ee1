package secrets

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
)

// The markers are in pieces so that no scanner takes this file for a key.
const (
	opening = "-----BEGIN " + "PRIVATE KEY-----"
	closing = "-----END " + "PRIVATE KEY-----"
	parser  = "if (!pem.startsWith('" + opening + "')) throw new InvalidPrivateKeyException('not a key');\n" +
		"const key = parsePKCS8PrivateKey(pem) || parsePKCS1PrivateKey(pem) || convertOpenSSHPrivateKeyToDer(pem);\n"
)

func scanAdded(t *testing.T, text string) []Leak {
	t.Helper()
	leaks, err := Scan(strings.NewReader(patch("a.js", "+"+strings.ReplaceAll(text, "\n", "\n+"))))
	if err != nil {
		t.Fatal(err)
	}
	return leaks
}

func cut(body string, width int, seam string) string {
	var pieces []string
	for ; len(body) > width; body = body[width:] {
		pieces = append(pieces, body[:width])
	}
	return strings.Join(append(pieces, body), seam)
}

func TestMarkersRoundNoKeyAreNoSecret(t *testing.T) {
	for _, text := range []string{
		parser + "return pem.replace('" + closing + "', '');",
		parser + parser,
		opening + "\nPaste here the key that you downloaded from the settings page of the app.\n" + closing,
		opening + "\n" + strings.Repeat("X", 64) + "\n" + closing,
	} {
		if leaks := scanAdded(t, text); len(leaks) > 0 {
			t.Errorf("%s: %+v", text, leaks)
		}
	}
}

func TestTheShortestKeyIsFoundHoweverItIsWritten(t *testing.T) {
	for i := range 50 {
		seed := sha256.Sum256(fmt.Append(nil, i))
		der, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(seed[:]))
		if err != nil {
			t.Fatal(err)
		}
		body := base64.StdEncoding.EncodeToString(der)
		file := opening + "\n" + body + "\n" + closing
		for name, text := range map[string]string{
			"a file":              file,
			"after empty markers": parser + file,
			"JSON":                strings.NewReplacer("\n", `\n`, "/", `\/`).Replace(file),
			"joined strings":      `"` + opening + `" +` + "\n\"" + body[:32] + "\" +\n\"" + body[32:] + "\" +\n\"" + closing + `"`,
			"in eights":           opening + "\n" + cut(body, 8, "\n") + "\n" + closing,
			"in a comment":        "// " + opening + "\n// " + cut(body, 12, "\n// ") + "\n// " + closing,
			"in short strings":    `"` + opening + `\n" + "` + cut(body, 20, `\n" + "`) + `\n" + "` + closing + `"`,
			"with headers":        opening + "\nProc-Type: 4,ENCRYPTED\n\n" + body + "\n" + closing,
		} {
			leaks := scanAdded(t, text)
			if len(leaks) != 1 || leaks[0].Rule != "private-key" || !strings.Contains(text, leaks[0].Secret) {
				t.Errorf("key %d, %s: %+v", i, name, leaks)
			}
		}
	}
}
