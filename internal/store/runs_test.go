package store

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store/listing"
)

const awkward = "nul \x00, not UTF-8 \xff, 100%"

var ofRuns = []behaviour{
	{"a run is found by its issue, pull request, head, change and id", func(b bench) {
		ctx, r := b.Context(), newRun("abc123", 1, 7)
		r.Brief.Title, r.Brief.Change, r.Pull, r.Rounds = awkward, "greeting", &forge.Pull{Number: 8}, []run.Round{{Head: "cafe"}}
		b.create(r, map[string][]byte{"binary": []byte(awkward), "empty": nil})
		for _, found := range []run.Run{
			must(b.RunAt(ctx, "hub-1", 7)), must(b.RunAt(ctx, "hub-1", 8)), must(b.RunOfHead(ctx, "hub-1", "cafe")), must(b.RunOfChange(ctx, "hub-1", "greeting")),
		} {
			b.equal("the run", found.ID, r.ID)
		}
		b.equal("ids", fmt.Sprint(must(b.RunIDs(ctx, "abc", 5))), "[abc123]")
		b.equal("a binary file", string(must(b.File(ctx, r.ID, "binary"))), awkward)
		b.equal("an empty file", len(must(b.File(ctx, r.ID, "empty"))), 0)
		b.fails("another repository", errorOf(b.RunAt(ctx, "hub-2", 7)), ErrNotFound)
		b.fails("an id that is not text", errorOf(b.Store.Run(ctx, awkward)), ErrNotFound)
	}},
	{"an issue cannot get the same run twice", func(b bench) {
		b.create(newRun("first", 1, 7), nil)
		b.equal("it was refused", errorOf(b.Create(b.Context(), newRun("second", 1, 7), editing("second", unchanged, Effects{}))) != nil, true)
	}},
	{"a change, its writes and its cause are stored together or not at all", func(b bench) {
		ctx := b.Context()
		b.create(newRun("r", 1, 1), nil)
		b.ok(b.Receive(task("event", "t", "x")))
		stale, current := must(b.ClaimTask(ctx, Inbox, 0)), must(b.claim(Inbox))
		change := editing("r", func(r *run.Run) { r.Passive = true }, Effects{Writes: []Task{task("reply", "t", "x")}})
		change.Cause = &stale
		b.fails("a stale cause", errorOf(b.Change(ctx, change)), ErrLeaseLost)
		b.equal("the run changed", must(b.Store.Run(ctx, "r")).Passive, false)
		b.fails("the write", errorOf(b.claim(Outbox)), ErrNotFound)
		change.Cause = &current
		must(b.Change(ctx, change))
		b.equal("the run changed", must(b.Store.Run(ctx, "r")).Passive, true)
		b.equal("the write", must(b.claim(Outbox)).Key, "reply")
	}},
	{"changes to one run take turns", func(b bench) {
		b.create(newRun("r", 1, 1), nil)
		atOnce(20, func(int) { must(b.Change(b.Context(), editing("r", func(r *run.Run) { r.Endings++ }, Effects{}))) })
		b.equal("changes", must(b.Store.Run(b.Context(), "r")).Endings, 20)
	}},
	{"a worker whose lease was taken can write nothing to the run", func(b bench) {
		ctx := b.Context()
		b.create(newRun("r", 1, 1), nil)
		lapsed := must(b.LeaseRun(ctx, "r", 0))
		current := must(b.ClaimRun(ctx, Limits{PerRepository: 1}, time.Hour))
		b.fails("a third worker", errorOf(b.LeaseRun(ctx, "r", time.Hour)), ErrNotFound)
		change := editing("r", unchanged, Effects{})
		change.Lease = &lapsed
		b.fails("changing", errorOf(b.Change(ctx, change)), ErrLeaseLost)
		b.fails("tracing", b.Traces.Add(ctx, lapsed, []Event{{}}), ErrLeaseLost)
		b.fails("renewing", b.Renew(ctx, lapsed, time.Hour), ErrLeaseLost)
		b.ok(b.Holds(ctx, current))
		must(b.Change(ctx, editing("r", unchanged, Effects{Interrupt: true})))
		b.fails("after an interruption", b.Holds(ctx, current), ErrLeaseLost)
	}},
	{"a run that waits holds no lease, until other work unblocks it", func(b bench) {
		ctx, limits := b.Context(), Limits{PerRepository: 1}
		b.create(newRun("r", 1, 1), nil)
		change := editing("r", func(r *run.Run) {
			r.State, r.Waiting, r.Due = run.Waiting, run.ForDependency, time.Now().Add(time.Hour)
		}, Effects{})
		change.Lease = new(must(b.ClaimRun(ctx, limits, time.Hour)))
		must(b.Change(ctx, change))
		b.fails("too early", errorOf(b.ClaimRun(ctx, limits, time.Hour)), ErrNotFound)
		b.ok(b.Unblock(ctx, "hub-1"))
		b.equal("the run", must(b.ClaimRun(ctx, limits, time.Hour)).Run, "r")
	}},
	{"one repository's many runs do not starve another's one, and local runs are left alone", func(b bench) {
		local := newRun("local", 3, 0)
		local.Forge = run.LocalForge
		for _, r := range []run.Run{local, newRun("a1", 1, 1), newRun("a2", 1, 2), newRun("a3", 1, 3), newRun("b", 2, 9)} {
			b.create(r, nil)
		}
		for _, want := range []string{"a1", "b", "a2", ""} {
			lease, _ := b.ClaimRun(b.Context(), Limits{PerRepository: 2}, time.Hour)
			b.equal("the next run", lease.Run, want)
		}
		inRepository, overall, err := b.Ahead(b.Context(), "hub-1")
		b.equal("ahead", fmt.Sprint(inRepository, overall, err), "3 4 <nil>")
		b.equal("overlooked", fmt.Sprint(must(b.Overlooked(b.Context(), time.Minute))), "[a3]")
		must(b.Change(b.Context(), editing("a3", func(r *run.Run) { r.Queued = true }, Effects{})))
		b.equal("overlooked once it says so", len(must(b.Overlooked(b.Context(), time.Minute))), 0)
	}},
	{"the overall limit holds when processes claim at once", func(b bench) {
		stores := []*Store{b.Store, b.open(b.address, b.DB.Dir), b.open(b.address, b.DB.Dir)}
		for i := range 12 {
			b.create(newRun(fmt.Sprint(i), int64(i), 1), nil)
		}
		var claimed atomic.Int32
		atOnce(12, func(i int) {
			if _, err := stores[i%3].ClaimRun(b.Context(), Limits{PerRepository: 1, Overall: 5}, time.Hour); err == nil {
				claimed.Add(1)
			} else if !errors.Is(err, ErrNotFound) {
				b.Error(err)
			}
		})
		b.equal("claims", claimed.Load(), int32(5))
	}},
	{"a trace keeps its order and its bytes", func(b bench) {
		ctx := b.Context()
		b.create(newRun("r", 1, 1), nil)
		lease := must(b.LeaseRun(ctx, "r", time.Hour))
		b.ok(b.Traces.Add(ctx, lease, []Event{{Kind: "log"}, {Kind: "log", Text: awkward}}))
		b.ok(b.Traces.Add(ctx, lease, []Event{{Step: 1, At: 5, Kind: "node", Text: "last"}}))
		want := []Event{{Seq: 2, Kind: "log", Text: awkward}, {Seq: 3, Step: 1, At: 5, Kind: "node", Text: "last"}}
		b.equal("events", fmt.Sprint(must(b.Traces.Events(ctx, "r", 1, 9))), fmt.Sprint(want))
		b.equal("a step's last", fmt.Sprint(must(b.Traces.LastStepEvents(ctx, Span{Run: "r"}, 1))), fmt.Sprint(want[:1]))
	}},
	{"spend adds up by run, issue and repository", func(b bench) {
		first, again, other := newRun("first", 1, 1), newRun("again", 1, 1), newRun("other", 1, 2)
		spent := run.Spend{Time: time.Second, Tokens: 3e9, USD: 0.25, Attempts: 1}
		for _, r := range []run.Run{first, again, other, newRun("elsewhere", 2, 1)} {
			b.ok(b.Charge(b.Context(), r, spent))
		}
		b.equal("totals", must(b.Spent(b.Context(), again)), Totals{spent, spent.Plus(spent), spent.Plus(spent).Plus(spent)})
	}},
	{"all processes agree on a setting, and repositories share no results", func(b bench) {
		ctx, got := b.Context(), make([]string, 8)
		atOnce(len(got), func(i int) { got[i] = string(must(b.Settings.Value(ctx, "key", []byte{'a' + byte(i)}))) })
		b.equal("the setting", strings.Join(got, ""), strings.Repeat(got[0], len(got)))
		digest := must(b.Shared("hub-1").KeepBlob(ctx, []byte(awkward)))
		b.equal("its own", string(must(b.Shared("hub-1").Blob(ctx, digest))), awkward)
		b.equal("another's", must(b.Shared("hub-2").Blob(ctx, digest)) == nil, true)
	}},
	{"the dashboard's lists and sums keep to their filter", func(b bench) {
		ctx, r := b.Context(), newRun("r", 1, 1)
		r.Brief.Title = awkward
		b.create(r, nil)
		b.create(newRun("plain", 1, 2), nil)
		b.create(newRun("hidden", 2, 1), nil)
		filter := listing.Filter{Repos: []string{"hub-1"}, State: string(run.Running), Search: "UTF 100%", Since: r.Created.Add(-time.Hour)}
		listed, cohorts := must(b.Index.List(ctx, filter, 0, 9)), must(b.Index.Cohorts(ctx, filter))
		b.equal("listed", len(listed) == 1 && listed[0].ID == "r", true)
		b.equal("summed", len(cohorts) == 1 && cohorts[0].Runs == 1, true)
		b.equal("places", len(must(b.Index.Places(ctx))), 2)
	}},
}

func atOnce(count int, do func(int)) {
	var all sync.WaitGroup
	for i := range count {
		all.Go(func() { do(i) })
	}
	all.Wait()
}
