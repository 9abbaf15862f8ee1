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

// pastTeams rules out that someone is assignable only through a team that cannot write code.
func (f *Forge) pastTeams(ctx context.Context, at place, who forge.User) (bool, error) {
	var teams []team
	err := f.get(ctx, "repos/"+at.Name+"/teams", &teams)
	if hosted.Refused(err, http.StatusMethodNotAllowed) { // a person's repository
		return true, nil
	}
	if err != nil || !slices.ContainsFunc(teams, func(t team) bool { return !t.writes() }) {
		return err == nil, err
	}
	// Gitea hides a team's members from outsiders, but tells anyone who the owners are.
	standing, _, err := at.client.GetOrgPermissions(at.owner, who.Login)
	if hosted.Optional(err) != nil || (err == nil && standing.IsOwner) {
		return err == nil, err
	}
	return writesThroughTeams(at, teams, who)
}

func writesThroughTeams(at place, teams []team, who forge.User) (bool, error) {
	doubtful := ""
	for _, t := range teams {
		members, err := all(func(page sdk.ListOptions) ([]*sdk.User, *sdk.Response, error) {
			return at.client.ListTeamMembers(t.ID, sdk.ListTeamMembersOptions{ListOptions: page})
		})
		member := slices.ContainsFunc(members, func(u *sdk.User) bool { return u.ID == who.ID })
		switch _, hidden := errors.AsType[*hosted.Refusal](err); {
		case err != nil && !hidden:
			return false, err
		case member && t.writes():
			return true, nil
		case (member || hidden) && !t.writes():
			doubtful = t.Name
		}
	}
	if doubtful != "" {
		slog.Warn("a team without write access may be why someone can be assigned, so they count as a reader; if they do write, make the bot an admin of the repository",
			"repository", at.Name, "user", who.Login, "team", doubtful)
	}
	return doubtful == "", nil
}
