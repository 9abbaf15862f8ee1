package evidence_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"testing"

	attestation "github.com/in-toto/attestation/go/v1"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"google.golang.org/protobuf/encoding/protojson"

	"proofmill/internal/evidence"
	"proofmill/internal/judge"
)

const commit, tree = "1111111111111111111111111111111111111111", "2222222222222222222222222222222222222222"

func signed(t *testing.T) ([]byte, evidence.PublicKey) {
	t.Helper()
	signer := evidence.NewSigner(make([]byte, evidence.SeedSize))
	file, err := signer.Sign(evidence.Record{Repository: "a/b", Head: commit, Verdict: judge.Verdict{Tree: tree}})
	if err != nil {
		t.Fatal(err)
	}
	key, err := evidence.ParsePublicKey(bytes.ReplaceAll(signer.Public().PEM(), []byte("\n"), []byte("\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	return file, key
}

func TestAnyChangedByteFails(t *testing.T) {
	file, key := signed(t)
	if record, err := evidence.Open(file, key); err != nil || record.Tree != tree {
		t.Fatalf("%+v, %v", record, err)
	}
	for i := range file {
		for _, bit := range []byte{0x01, 0x20} {
			changed := bytes.Clone(file)
			changed[i] ^= bit
			if _, err := evidence.Open(changed, key); err == nil {
				t.Fatalf("it opens with byte %d changed: %s", i, changed[max(0, i-20):i+1])
			}
		}
	}
}

func TestOtherToolsReadIt(t *testing.T) {
	file, key := signed(t)
	var envelope dsse.Envelope
	if err := json.Unmarshal(file, &envelope); err != nil {
		t.Fatal(err)
	}
	payload, _ := envelope.DecodeB64Payload()
	signature, _ := (&dsse.Envelope{Payload: envelope.Signatures[0].Sig}).DecodeB64Payload()
	if !ed25519.Verify(ed25519.PublicKey(key), dsse.PAE(envelope.PayloadType, payload), signature) {
		t.Error("the signature is not DSSE's")
	}
	var statement attestation.Statement
	if err := protojson.Unmarshal(payload, &statement); err != nil {
		t.Fatal(err)
	}
	if err := statement.Validate(); err != nil || statement.GetSubject()[0].GetDigest()["gitTree"] != tree {
		t.Errorf("%v, %v", &statement, err)
	}
}
