package store

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"proofmill/internal/testkit/harness"
)

var ofTasks = []behaviour{
	{"an event is handled once, however often it comes and however many workers look", func(b bench) {
		atOnce(40, func(i int) {
			if err := b.Receive(task(fmt.Sprint(awkward, i%20), fmt.Sprint(i%20), "x")); err != nil {
				b.Error(err)
			}
		})
		var handled atomic.Int32
		atOnce(6, func(int) {
			for claimed, err := b.claim(Inbox); err == nil; claimed, err = b.claim(Inbox) {
				handled.Add(1)
				if b.Finish(b.Context(), claimed) != nil || claimed.Claims != 1 {
					b.Errorf("%q was claimed twice", claimed.Key)
				}
			}
		})
		b.equal("handled", handled.Load(), int32(20))
		b.ok(b.Receive(task(fmt.Sprint(awkward, 0), "0", "x")))
		b.fails("once it is finished", errorOf(b.claim(Inbox)), ErrNotFound)
	}},
	{"a topic's tasks go one at a time and in order, and hold up no other topic", func(b bench) {
		ctx := b.Context()
		b.ok(b.Owe(ctx, task("first", "t", "x"), task("second", "t", "x")))
		first := must(b.claim(Outbox))
		b.equal("the first", first.Key, "first")
		b.fails("while it is at work", errorOf(b.claim(Outbox)), ErrNotFound)
		b.ok(b.Postpone(ctx, first, time.Hour))
		b.ok(b.Owe(ctx, task("other", "u", "x")))
		b.equal("while it waits", must(b.claim(Outbox)).Key, "other")
		b.fails("behind it", errorOf(b.claim(Outbox)), ErrNotFound)
		b.ok(b.Finish(ctx, first))
		b.equal("after it", must(b.claim(Outbox)).Key, "second")
	}},
	{"a lapsed task goes to another worker, who knows that it was tried", func(b bench) {
		ctx := b.Context()
		b.ok(b.Owe(ctx, task("k", "t", "x")))
		lapsed, current := must(b.ClaimTask(ctx, Outbox, 0)), must(b.claim(Outbox))
		b.equal("claims", current.Claims, int64(2))
		b.fails("renewing", b.RenewTask(ctx, lapsed, time.Hour), ErrLeaseLost)
		b.fails("postponing", b.Postpone(ctx, lapsed, 0), ErrLeaseLost)
		b.fails("finishing", b.Finish(ctx, lapsed), ErrLeaseLost)
		b.ok(b.RenewTask(ctx, current, time.Hour))
	}},
	{"the same write again is nothing, and other words are an edit, even while it is being made", func(b bench) {
		ctx := b.Context()
		b.ok(b.Owe(ctx, task("status", "t", "planning")))
		making := must(b.claim(Outbox))
		b.ok(b.Owe(ctx, task("status", "t", "building")))
		making.RemoteID = 1 << 40
		b.ok(b.Finish(ctx, making))
		edit := must(b.claim(Outbox))
		b.equal("the edit", fmt.Sprint(string(edit.Body), edit.RemoteID), fmt.Sprint("building", 1<<40))
		b.ok(b.Finish(ctx, edit, task("status", "t", "building")))
		b.fails("the same again", errorOf(b.claim(Outbox)), ErrNotFound)
	}},
	{"a recurring task keeps its cursor and its time, until it is hastened", func(b bench) {
		ctx := b.Context()
		b.ok(b.Schedule(ctx, task("repo", "", "start")))
		look := must(b.claim(Reconcile))
		look.Body = []byte("cursor")
		b.ok(b.Repeat(ctx, look, time.Hour))
		b.ok(errors.Join(b.Schedule(ctx, task("repo", "", "start")), b.Hasten(ctx, "another")))
		b.fails("before its time", errorOf(b.claim(Reconcile)), ErrNotFound)
		b.ok(b.Hasten(ctx, ""))
		b.equal("the cursor", string(must(b.claim(Reconcile)).Body), "cursor")
	}},
	{"an event that one process receives wakes another's worker", func(b bench) {
		ctx, worker := b.Context(), b.open(b.address, b.DB.Dir)
		var handled atomic.Int32
		must(b.StartJobs(ctx, Jobs{Log: quiet}))
		stop := must(worker.StartJobs(ctx, Jobs{Log: quiet, Workers: map[Queue]int{Inbox: 1}, Drain: func(ctx context.Context, queue Queue) {
			if _, err := worker.ClaimTask(ctx, queue, 0); err == nil {
				handled.Add(1)
			}
		}}))
		b.ok(b.Receive(task("k", "t", "x")))
		harness.Until(b.T, "the worker wakes", func() bool { return handled.Load() == 1 })
		b.ok(worker.Nudge(ctx, Inbox, Limits{}))
		harness.Until(b.T, "a nudge finds the lapsed task", func() bool { return handled.Load() == 2 })
		b.ok(stop(ctx))
	}},
}
