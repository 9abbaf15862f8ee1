//go:build integration

package store_test

import (
	"testing"

	"proofmill/internal/standin/harness"
	"proofmill/internal/standin/pastruns"
)

func TestBrowsingOnPostgres(t *testing.T) {
	browse(t, pastruns.Open(t, harness.Postgres(t).URL, t.TempDir()))
}
