package judge

import "context"

func (t *trial) merge(ctx context.Context) Result {
	var r Result
	if t.Tip != "" && t.Tip != t.Base {
		_, conflicts, err := t.wb.Repo.Merge(ctx, t.Tip, t.Head)
		t.note(err)
		for _, file := range conflicts {
			r.add(Failure, place{path: file}, "This file conflicts with the base branch's current tip.")
		}
	}
	return r.conclude("The branch merges cleanly.", "The branch conflicts with the base branch.")
}
