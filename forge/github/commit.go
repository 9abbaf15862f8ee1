package github

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	gh "github.com/google/go-github/v62/github"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

const submoduleMode = "160000"

type branch struct {
	repo int64
	name string
}

// RequiresSigning reads the base's rulesets. Classic branch protection is
// closed to an App without administration rights; sign_commits stands in for it.
func (f *Forge) RequiresSigning(ctx context.Context, repo forge.Repo, base string) (bool, error) {
	if f.cfg.SignCommits {
		return true, nil
	}
	return f.signing.Get(branch{repo.ID, base}, time.Minute, func() (bool, error) {
		at, err := f.at(ctx, repo)
		if err != nil {
			return false, err
		}
		// go-github fails on the types of rule that are newer than itself.
		type rule struct{ Type string }
		rules, err := list[rule](ctx, at, "rules/branches/"+url.PathEscape(base))
		return slices.Contains(rules, rule{"required_signatures"}), hosted.Optional(err)
	})
}

// Identity is the bot's own account, under the address that GitHub gives it.
func (f *Forge) Identity(ctx context.Context, _ forge.Repo) (forge.Identity, error) {
	bot, err := f.Self(ctx)
	if err != nil {
		return forge.Identity{}, err
	}
	web, err := url.Parse(f.webURL())
	if err != nil {
		return forge.Identity{}, err
	}
	return forge.Identity{Name: bot.Login, Email: fmt.Sprintf("%d+%s@users.noreply.%s", bot.ID, bot.Login, web.Hostname())}, nil
}

// CreateCommit has GitHub make the commit, which it signs because no author is
// named. The branch moves only if the tree came out as the one that was gated.
func (f *Forge) CreateCommit(ctx context.Context, repo forge.Repo, commit forge.Commit) (string, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return "", err
	}
	if err := at.createTree(ctx, commit); err != nil {
		return "", err
	}
	made, _, err := at.client.Git.CreateCommit(ctx, at.owner, at.name, &gh.Commit{
		Message: &commit.Message, Tree: &gh.Tree{SHA: &commit.Tree},
		Parents: hosted.Map(commit.Parents, func(id string) *gh.Commit { return &gh.Commit{SHA: &id} }),
	}, nil)
	if err != nil {
		return "", err
	}
	ref := &gh.Reference{Ref: new("refs/heads/" + commit.Branch), Object: &gh.GitObject{SHA: made.SHA}}
	present, _, err := at.client.Git.GetRef(ctx, at.owner, at.name, ref.GetRef())
	switch {
	case errors.Is(err, forge.ErrGone):
		_, _, err = at.client.Git.CreateRef(ctx, at.owner, at.name, ref)
	case err == nil:
		_, _, err = at.client.Git.UpdateRef(ctx, at.owner, at.name, ref, present.GetObject().GetSHA() == commit.Replaces)
	}
	return made.GetSHA(), err
}

func (at place) createTree(ctx context.Context, commit forge.Commit) error {
	if len(commit.Files) == 0 && commit.Tree == commit.BaseTree {
		return nil
	}
	var entries []*gh.TreeEntry
	for _, file := range commit.Files {
		entry, err := at.entry(ctx, file)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
		entries = append(entries, entry)
	}
	tree, _, err := at.client.Git.CreateTree(ctx, at.owner, at.name, commit.BaseTree, entries)
	if err == nil && tree.GetSHA() != commit.Tree {
		return fmt.Errorf("GitHub made the tree %s, but the gates judged %s", tree.GetSHA(), commit.Tree)
	}
	return err
}

// entry uploads what GitHub lacks. With neither id nor content, go-github sends a deletion.
func (at place) entry(ctx context.Context, file forge.File) (*gh.TreeEntry, error) {
	entry := &gh.TreeEntry{Path: &file.Path, Mode: &file.Mode, Type: new("blob")}
	if file.Mode == submoduleMode {
		entry.Type = new("commit")
	}
	if file.Blob == "" {
		return entry, nil
	}
	entry.SHA = &file.Blob
	if file.Read == nil {
		return entry, nil
	}
	content, err := file.Read()
	if err != nil {
		return nil, err
	}
	blob := &gh.Blob{Content: new(base64.StdEncoding.EncodeToString(content)), Encoding: new("base64")}
	_, _, err = at.client.Git.CreateBlob(ctx, at.owner, at.name, blob)
	return entry, err
}
