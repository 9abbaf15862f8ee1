package secrets

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestATokenAmongRandomBytesIsFoundOnItsLine(t *testing.T) {
	const token = "ghp_" + "8Kq3ZxV7mB2nW9cR4t" + "Y6uJ1pL5sD0fG8hA3e"
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it never fails
	before := string(noise[:700_000])
	leaks := scanAdded(t, before+"\xff"+token+"\xff"+string(noise[700_000:]))
	if len(leaks) != 1 || leaks[0].Secret != token || leaks[0].Line != scanAdded(t, token)[0].Line+strings.Count(before, "\n") {
		t.Errorf("%+v", leaks)
	}
}
