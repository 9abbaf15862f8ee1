//go:build integration

package store

import (
	"crypto/rand"
	"database/sql"
	"strings"
	"testing"
	"time"

	"proofmill/internal/store/query"
	"proofmill/internal/testkit/harness"
)

func init() { databases["Postgres"] = startPostgres }

func startPostgres(t *testing.T) func(*testing.T) string {
	server := harness.Postgres(t)
	admin := must(sql.Open("pgx", server.URL))
	t.Cleanup(func() { _ = admin.Close() })
	return func(t *testing.T) string {
		name := "test_" + strings.ToLower(rand.Text())
		must(admin.ExecContext(t.Context(), "CREATE DATABASE "+name))
		return strings.Replace(server.URL, "/postgres?", "/"+name+"?", 1)
	}
}

func TestClaimsPassOverWhatAFrozenWorkerHasLocked(t *testing.T) {
	b, ctx := newBench(t, startPostgres(t)), t.Context()
	b.create(newRun("locked", 1, 1), nil)
	b.create(newRun("free", 1, 2), nil)
	b.ok(b.Receive(task("locked", "one", "x")))
	b.ok(b.Receive(task("free", "two", "x")))
	frozen := must(b.DB.Writer.BeginTx(ctx, nil))
	defer func() { _ = frozen.Rollback() }()
	b.ok(b.DB.AllowIdling(ctx, frozen))
	must(frozen.ExecContext(ctx, `UPDATE runs SET lease = lease WHERE id = 'locked'`))
	must(frozen.ExecContext(ctx, `UPDATE tasks SET lease = lease WHERE key = 'locked'`))

	b.equal("the run", must(b.ClaimRun(ctx, Limits{PerRepository: 9}, time.Hour)).Run, "free")
	b.equal("the task", must(b.claim(Inbox)).Key, "free")
}

func TestALostServerIsToldFromOtherErrors(t *testing.T) {
	server, ctx := harness.Postgres(t), t.Context()
	b := newBench(t, func(*testing.T) string { return server.URL })
	r := b.create(newRun("r", 1, 1), nil)
	server.Crash()
	b.fails("reading", errorOf(b.File(ctx, "r", "pack")), query.ErrDatabase)
	b.fails("adding up", errorOf(b.Spent(ctx, r)), query.ErrDatabase)
	b.fails("keeping", b.Shared("hub-1").CacheResult(ctx, "key", nil), query.ErrDatabase)
	b.fails("asking about a lease", b.Holds(ctx, Lease{Run: "r"}), query.ErrDatabase)
	b.fails("receiving", b.Receive(task("k", "t", "x")), query.ErrDatabase)
	server.Start()
	harness.Until(t, "the store reconnects", func() bool { return errorOf(b.Store.Run(ctx, "r")) == nil })
}
