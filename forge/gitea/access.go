package gitea

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

func administers(mode string) bool { return mode == "admin" || mode == "owner" }

func writes(mode string) bool { return mode == "write" || administers(mode) }

// CanWrite asks Gitea now. Only a repository's admin may ask outright; any
// other bot goes by who can be assigned.
func (f *Forge) CanWrite(ctx context.Context, repo forge.Repo, who forge.User) (bool, error) {
	at, err := f.at(ctx, repo)
	if err != nil || who.Login == "" {
		return false, err
	}
	granted, _, err := at.client.CollaboratorPermission(at.owner, at.name, who.Login)
	if err == nil && granted != nil {
		return writes(string(granted.Permission)) && user(granted.User).ID == who.ID, nil
	}
	if hosted.Optional(err) != nil {
		return false, err
	}
	assignees, _, err := at.client.GetAssignees(at.owner, at.name)
	if err != nil || !slices.ContainsFunc(assignees, func(u *sdk.User) bool { return u.ID == who.ID }) {
		return false, err
	}
	return f.pastTeams(ctx, at, who)
}

// IsAdmin asks Gitea now. A bot that is not an admin itself can tell only who owns the repository or its organisation.
func (f *Forge) IsAdmin(ctx context.Context, repo forge.Repo, who forge.User) (bool, error) {
	at, err := f.at(ctx, repo)
	if err != nil || who.Login == "" {
		return false, err
	}
	granted, _, err := at.client.CollaboratorPermission(at.owner, at.name, who.Login)
	if err == nil && granted != nil {
		return administers(string(granted.Permission)) && user(granted.User).ID == who.ID, nil
	}
	if hosted.Optional(err) != nil {
		return false, err
	}
	if strings.EqualFold(at.owner, who.Login) {
		return true, nil
	}
	standing, _, err := at.client.GetOrgPermissions(at.owner, who.Login)
	return err == nil && standing.IsOwner, hosted.Optional(err)
}

type team struct {
	ID         int64
	Name       string
	Permission string
	Units      map[string]string `json:"units_map"`
}

func (t team) writes() bool {
	return administers(t.Permission) || writes(t.Units["repo.code"])
}

// roster is a team with its members, unless Gitea hides them from the bot.
type roster struct {
	team
	members []*sdk.User
	hidden  bool
}

// mixedTeams lists a repository's teams, or none if all of them write code: then whoever can be assigned writes.
func (f *Forge) mixedTeams(ctx context.Context, at place) (rosters []roster, err error) {
	var teams []team
	err = f.get(ctx, "repos/"+at.Name+"/teams", &teams)
	if hosted.Refused(err, http.StatusMethodNotAllowed) { // a person's repository
		return nil, nil
	}
	if err != nil || !slices.ContainsFunc(teams, func(t team) bool { return !t.writes() }) {
		return nil, err
	}
	for _, t := range teams {
		members, err := all(func(page sdk.ListOptions) ([]*sdk.User, *sdk.Response, error) {
			return at.client.ListTeamMembers(t.ID, sdk.ListTeamMembersOptions{ListOptions: page})
		})
		_, hidden := errors.AsType[*hosted.Refusal](err)
		if err != nil && !hidden {
			return nil, err
		}
		rosters = append(rosters, roster{t, members, hidden})
	}
	return rosters, nil
}

// readingTeam finds a team that cannot write code, and may be the only reason why someone can be assigned. It is nil if they write.
func (at place) readingTeam(rosters []roster, who forge.User) (doubt *roster, err error) {
	for _, r := range rosters {
		switch member := slices.ContainsFunc(r.members, func(u *sdk.User) bool { return u.ID == who.ID }); {
		case member && r.writes():
			return nil, nil
		case (member || r.hidden) && !r.writes():
			doubt = &r
		}
	}
	if doubt == nil {
		return nil, nil
	}
	// Gitea hides a team's members from outsiders, but tells anyone who the owners are.
	standing, _, err := at.client.GetOrgPermissions(at.owner, who.Login)
	if err == nil && standing.IsOwner {
		return nil, nil
	}
	return doubt, hosted.Optional(err)
}

// pastTeams rules out that someone is assignable only through a team that cannot write code.
func (f *Forge) pastTeams(ctx context.Context, at place, who forge.User) (bool, error) {
	rosters, err := f.mixedTeams(ctx, at)
	if err != nil {
		return false, err
	}
	doubt, err := at.readingTeam(rosters, who)
	if doubt != nil && err == nil {
		slog.Warn("a team without write access may be why someone can be assigned, so they count as a reader; if they do write, make the bot an admin of the repository",
			"repository", at.Name, "user", who.Login, "team", doubt.Name)
	}
	return doubt == nil && err == nil, err
}

// TakenForReaders lists the people who count as readers of a repository only because Gitea hides its teams from the bot.
func (f *Forge) TakenForReaders(ctx context.Context, repo forge.Repo) (logins []string, err error) {
	known, err := f.byID(ctx, repo.ID)
	if err != nil || (known.Permissions != nil && known.Permissions.Admin) {
		return nil, err
	}
	at := f.place(ctx, known)
	rosters, err := f.mixedTeams(ctx, at)
	if err != nil || len(rosters) == 0 {
		return nil, err
	}
	self, err := f.Self(ctx)
	if err != nil {
		return nil, err
	}
	assignees, _, err := at.client.GetAssignees(at.owner, at.name)
	for _, assignee := range assignees {
		doubt, err := at.readingTeam(rosters, user(assignee))
		if err != nil {
			return nil, err
		}
		if doubt != nil && doubt.hidden && assignee.ID != self.ID {
			logins = append(logins, assignee.UserName)
		}
	}
	return logins, err
}
