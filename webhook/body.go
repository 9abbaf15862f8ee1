package webhook

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"
)

const (
	maxBody = 25 << 20
	// maxHeld is how much of a body is held in memory before its signature is verified.
	maxHeld = 64 << 10
	// maxSpools bounds the disk that larger bodies take meanwhile.
	maxSpools = 8
	// readTime is the longest that any forge waits for an answer.
	readTime = 30 * time.Second
)

var (
	buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	spools  = make(chan struct{}, maxSpools)
)

// proof compares what was written to it with a delivery's signature.
type proof struct {
	hash.Hash
	signature []byte
}

func (p proof) holds() bool { return hmac.Equal(p.Sum(nil), p.signature) }

// verified passes the body to use, once the signature is verified.
func (h *Handler) verified(w http.ResponseWriter, r *http.Request, use func(body []byte) error) error {
	if r.ContentLength > maxBody {
		return errTooLarge
	}
	secret := []byte(h.Secret())
	digits, named := strings.CutPrefix(r.Header.Get("X-Hub-Signature-256"), "sha256=")
	signature, err := hex.DecodeString(digits)
	if !named || err != nil || len(signature) != sha256.Size || len(secret) == 0 {
		return errSignature
	}
	// A writer that has no deadlines leaves the limit to its server.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readTime))

	held := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(held)
	held.Reset()
	if _, err := held.ReadFrom(io.LimitReader(r.Body, maxHeld)); err != nil {
		return err
	}
	check := proof{hmac.New(sha256.New, secret), signature}
	if held.Len() == maxHeld {
		return spooled(io.MultiReader(held, r.Body), check, use)
	}
	check.Write(held.Bytes())
	if !check.holds() {
		return errSignature
	}
	return use(held.Bytes())
}

// spooled keeps a large body on disk until its signature is verified.
func spooled(body io.Reader, check proof, use func(body []byte) error) error {
	select {
	case spools <- struct{}{}:
		defer func() { <-spools }()
	case <-time.After(readTime):
		return errNotStored
	}
	file, err := os.CreateTemp("", "proofmill-delivery-")
	if err != nil {
		return errNotStored
	}
	defer file.Close()
	_ = os.Remove(file.Name()) // so that a crash leaves nothing behind

	size, err := io.Copy(io.MultiWriter(file, check), io.LimitReader(body, maxBody+1))
	switch _, diskFailed := errors.AsType[*fs.PathError](err); {
	case diskFailed:
		return errNotStored
	case err != nil:
		return err
	case size > maxBody:
		return errTooLarge
	case !check.holds():
		return errSignature
	}
	whole := make([]byte, size)
	if _, err := file.ReadAt(whole, 0); err != nil {
		return errNotStored
	}
	return use(whole)
}
