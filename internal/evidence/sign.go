package evidence

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"reflect"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"proofmill/internal/text/usertext"
)

// MaxSize is the largest evidence file that is read, in bytes.
const MaxSize = 64 << 20

// PublicKey checks evidence.
type PublicKey ed25519.PublicKey

// ParsePublicKey reads what PEM wrote.
func ParsePublicKey(data []byte) (PublicKey, error) {
	text, err := usertext.Decode(data)
	block, _ := pem.Decode([]byte(text))
	if err != nil || block == nil {
		return nil, errors.New("the key is not in PEM form")
	}
	parsed, err := x509.ParsePKIXPublicKey(block.Bytes)
	key, ok := parsed.(ed25519.PublicKey)
	if err != nil || !ok {
		return nil, errors.New("the key is not an Ed25519 public key")
	}
	return PublicKey(key), nil
}

func (k PublicKey) der() []byte {
	der, _ := x509.MarshalPKIXPublicKey(ed25519.PublicKey(k)) // cannot fail for this type
	return der
}

// PEM returns the key as a file's content.
func (k PublicKey) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: k.der()})
}

// Fingerprint is short enough for a person to compare.
func (k PublicKey) Fingerprint() string {
	sum := sha256.Sum256(k.der())
	return "SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
}

// Signer holds the service's key.
type Signer struct{ key ed25519.PrivateKey }

// SeedSize is how many random bytes NewSigner needs.
const SeedSize = ed25519.SeedSize

// NewSigner returns the signer with that seed.
func NewSigner(seed []byte) Signer { return Signer{ed25519.NewKeyFromSeed(seed)} }

// Public returns the key that checks what the signer signs.
func (s Signer) Public() PublicKey { return PublicKey(s.key[ed25519.SeedSize:]) }

// Sign returns an evidence file.
func (s Signer) Sign(record Record) ([]byte, error) {
	payload, err := json.Marshal(statement{
		Type: statementType, PredicateType: predicateType, Predicate: record,
		Subject: []subject{{Name: record.Repository, Digest: map[string]string{"gitCommit": record.Head, "gitTree": record.Tree}}},
	})
	if err != nil {
		return nil, err
	}
	return seal(payload, ed25519.Sign(s.key, dsse.PAE(payloadType, payload)), s.Public())
}

func seal(payload, signature []byte, key PublicKey) ([]byte, error) {
	return json.Marshal(dsse.Envelope{
		PayloadType: payloadType, Payload: base64.StdEncoding.EncodeToString(payload),
		Signatures: []dsse.Signature{{KeyID: key.Fingerprint(), Sig: base64.StdEncoding.EncodeToString(signature)}},
	})
}

// Open returns the record in an evidence file, if that key signed it.
func Open(file []byte, key PublicKey) (Record, error) {
	text, _ := usertext.Decode(file) // what is not text is not JSON either
	var envelope dsse.Envelope
	if err := json.Unmarshal([]byte(text), &envelope); err != nil || len(envelope.Signatures) != 1 {
		return Record{}, errors.New("the file is not a DSSE envelope with one signature")
	}
	payload, payloadErr := base64.StdEncoding.DecodeString(envelope.Payload)
	signature, signatureErr := base64.StdEncoding.DecodeString(envelope.Signatures[0].Sig)
	if payloadErr != nil || signatureErr != nil || !ed25519.Verify(ed25519.PublicKey(key), dsse.PAE(envelope.PayloadType, payload), signature) {
		return Record{}, fmt.Errorf("the signature does not hold for key %s: the file was changed, or another key signed it", key.Fingerprint())
	}
	// The signature does not cover the key's id, the case of field names or base64's spare bits.
	if resealed, err := seal(payload, signature, key); err != nil || !sameJSON(resealed, []byte(text)) {
		return Record{}, errors.New("the envelope was changed after signing")
	}
	var signed statement
	if err := json.Unmarshal(payload, &signed); err != nil || signed.PredicateType != predicateType {
		return Record{}, fmt.Errorf("the evidence has the format %q, which this version does not know; upgrade proofmill", signed.PredicateType)
	}
	return signed.Predicate, nil
}

func sameJSON(a, b []byte) bool {
	var left, right any
	return json.Unmarshal(a, &left) == nil && json.Unmarshal(b, &right) == nil && reflect.DeepEqual(left, right)
}

// IsAbout reports whether a file says that it is about a commit. Only Open tells whether that is signed.
func IsAbout(file []byte, commit string) bool {
	var envelope struct{ Payload []byte }
	var signed statement
	return json.Unmarshal(file, &envelope) == nil && json.Unmarshal(envelope.Payload, &signed) == nil && signed.Predicate.Head == commit
}
