package secrets

import (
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
