package github

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

const queuePrefix = "gh-readonly-queue/"

// queueBranch is the only place in which GitHub says which pull request an entry is for.
var queueBranch = regexp.MustCompile(`^` + queuePrefix + `(.+)/pr-(\d+)-[0-9a-f]+$`)

func queued(ref, head string) (event forge.Event, ok bool) {
	event = forge.Event{Kind: forge.Queued, Key: "queued:" + head, Head: head, Branch: strings.TrimPrefix(ref, "refs/heads/")}
	if parts := queueBranch.FindStringSubmatch(event.Branch); parts != nil {
		event.Number, _ = strconv.Atoi(parts[2]) // digits
	}
	return event, head != "" && event.Number > 0
}

// Queue reads the queues' branches, which are all that polling can see of a merge queue.
func (at place) Queue(ctx context.Context) (entries []forge.Event, err error) {
	refs, _, err := at.client.Git.ListMatchingRefs(ctx, at.owner, at.name, &gh.ReferenceListOptions{Ref: "heads/" + strings.TrimSuffix(queuePrefix, "/")})
	for _, ref := range refs {
		if entry, ok := queued(ref.GetRef(), ref.GetObject().GetSHA()); ok {
			entries = append(entries, entry)
		}
	}
	return entries, err
}

// QueueEntry finds the pull requests ahead of an entry by their entries' commits, since a
// queue that squashes keeps none of the pull requests' own commits.
func (f *Forge) QueueEntry(ctx context.Context, event forge.Event) (entry forge.QueueEntry, err error) {
	parts := queueBranch.FindStringSubmatch(event.Branch)
	if parts == nil {
		return entry, fmt.Errorf("%s is not the branch of a merge queue", event.Branch)
	}
	at, err := f.at(ctx, event.Repo)
	if err != nil {
		return entry, err
	}
	commits, err := all(func(page gh.ListOptions) ([]*gh.RepositoryCommit, *gh.Response, error) {
		compared, resp, err := at.client.Repositories.CompareCommits(ctx, at.owner, at.name, parts[1], event.Head, &page)
		if err != nil {
			return nil, nil, err
		}
		return compared.Commits, resp, nil
	})
	if err != nil {
		return entry, err
	}
	entry = forge.QueueEntry{Pulls: []int{event.Number}, Commits: hosted.Map(commits, (*gh.RepositoryCommit).GetSHA)}
	others, err := at.Queue(ctx)
	for _, other := range others {
		if other.Number != event.Number && slices.Contains(entry.Commits, other.Head) {
			entry.Pulls = append(entry.Pulls, other.Number)
		}
	}
	return entry, err
}
