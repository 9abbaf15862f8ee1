//go:build integration

package store_test

import (
	"testing"

	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/pastruns"
)

func TestBrowsingOnPostgres(t *testing.T) {
	browse(t, pastruns.Open(t, harness.Postgres(t).URL, t.TempDir()))
}
