package agent

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	"proofmill/internal/sandbox"
)

const maxTranscript = 32 << 20

// The id comes from the agent's output and goes into a pattern and a command line.
var sessionID = regexp.MustCompile(`^[0-9a-f][0-9a-f-]{7,63}$`)

// session is all that is carried from one turn to the next: the conversation, and no settings.
type session struct{ Kind, ID, Dir, File, Transcript string }

// openSession returns nil when the call has to start afresh.
func (a *Agent) openSession(call Call) *session {
	if call.FollowUp == "" || len(call.Session) == 0 {
		return nil
	}
	var s session
	unpacked, err := gzip.NewReader(bytes.NewReader(call.Session))
	if err != nil || json.NewDecoder(unpacked).Decode(&s) != nil || s.Kind != a.cfg.Kind {
		return nil
	}
	return &s
}

// saveSession returns nil when there is no session to keep, which only makes the next turn start afresh.
func (t *turn) saveSession() []byte {
	if !sessionID.MatchString(t.sessionID) {
		return nil
	}
	pattern := path.Join(folder, fmt.Sprintf(t.kind.transcript, t.sessionID))
	names, _ := fs.Glob(os.DirFS(t.box.Host(sandbox.IO)), pattern) // the pattern is well formed
	if len(names) == 0 {
		return nil
	}
	transcript, err := t.box.ReadFile(sandbox.IO, names[0], maxTranscript)
	s := session{
		Kind: t.cfg.Kind, ID: t.sessionID, Dir: t.box.Inside(sandbox.Checkout),
		File: strings.TrimPrefix(names[0], folder+"/"), Transcript: string(transcript),
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if errors.Join(err, json.NewEncoder(packer).Encode(s), packer.Close()) != nil {
		return nil
	}
	return packed.Bytes()
}
