package secrets

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

const token = "ghp_" + "8Kq3ZxV7mB2nW9cR4t" + "Y6uJ1pL5sD0fG8hA3e"

func TestASecretInAnEarlierCommitIsFoundAndNotRepeated(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	head := f.Commit(f.Change(judgetest.Files{"key.js": "// A key.\n" + token}), judgetest.Files{"key.js": ""})
	if verdict := f.Want(Gate, head, judge.Failed, "key.js:2"); strings.Contains(fmt.Sprint(verdict), token) {
		t.Errorf("the secret is in %+v", verdict)
	}
}

func TestASecretThatTheBaseHoldsMayMove(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{"old.txt": token})
	f.Want(Gate, f.Change(judgetest.Files{"old.txt": "", "new.txt": token}), judge.Passed)
}

func TestAGenericMatchIsLeftToAPerson(t *testing.T) {
	const jwt = "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxMjM0NTY3ODkwIn0" + ".dozjgNryP4J3jVmNHl0w5N_XgL0n3I9PlFUP0THsR8U"
	digest := func(n int) string { return fmt.Sprintf("expected_key = \"%x\"\n", sha256.Sum256([]byte{byte(n)})) }
	var many strings.Builder
	for n := range 250 {
		many.WriteString(digest(n))
	}
	for _, tc := range []struct {
		name    string
		files   judgetest.Files
		inCheck judge.Status
	}{
		{"a digest", judgetest.Files{"a.py": digest(0)}, judge.Unverified},
		{"a JWT", judgetest.Files{"a.py": "check('" + jwt + "')"}, judge.Unverified},
		{"a token beside a digest", judgetest.Files{"a.py": digest(0) + token}, judge.Failed},
		{"an encoded token beside a digest", judgetest.Files{"a.py": digest(0) + base64.StdEncoding.EncodeToString([]byte("token="+token))}, judge.Failed},
		{"a token behind more digests than are listed", judgetest.Files{"a.py": many.String(), "z.py": token}, judge.Failed},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := judgetest.New(t, config.Config{}, nil)
			head := f.Change(tc.files)
			if verdict := f.Want(Gate, head, judge.Failed); OnlyGeneric.Of(&verdict) != (tc.inCheck == judge.Unverified) {
				t.Errorf("in a run, only generic is %t", OnlyGeneric.Of(&verdict))
			}
			f.Expect.Inferred = true
			f.Want(Gate, head, tc.inCheck)
		})
	}
}
