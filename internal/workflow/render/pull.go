package render

import (
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/redgreen"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/convention"
)

// Account is what models said of the published change.
type Account struct {
	// How has the builder's words on each commit, oldest first.
	How      []string
	Risks    []string
	Notes    []string
	sections []envelope.Section
}

// Account gathers the account from the published rounds.
func (v View) Account() (account Account) {
	for _, round := range v.Rounds {
		if round.Head == "" {
			continue
		}
		if text, _ := convention.SplitTrailers(round.Summary); text != "" && round.Cause != run.Conflict {
			account.How = append(account.How, text)
		}
		account.sections = slices.Concat(round.Sections, account.sections)
	}
	account.Risks, account.Notes = v.RisksAndNotes(nil)
	return account
}

// Size sums up the published change. It is nil for a run from before changes were counted.
func (v View) Size() *git.Stat {
	changes := v.Published().Changes
	if len(changes) == 0 {
		return nil
	}
	total := &git.Stat{}
	for _, change := range changes {
		total.Added, total.Removed = total.Added+change.Added, total.Removed+change.Removed
	}
	return total
}

// FormSection is a section of the repository's template, filled in.
type FormSection struct {
	convention.Section
	// Own is the template's text, which is the repository's own Markdown.
	Own string
	// Said is the builder's text.
	Said string
}

// Form is the repository's template for pull requests, filled in.
func (v View) Form() (form []FormSection) {
	said, facts := v.Account().sections, v.facts()
	for _, section := range convention.Sections(v.Setup.PullTemplate) {
		filled := FormSection{Section: section, Own: section.Filled(strconv.Itoa(v.Issue), facts)}
		at := slices.IndexFunc(said, func(s envelope.Section) bool { return brief.Slug(s.Heading) == brief.Slug(section.Title) })
		if at >= 0 && section.AsksBuilder() {
			filled.Said = strings.TrimSpace(said[at].Text)
		}
		form = append(form, filled)
	}
	return form
}

// FormExplains reports whether the template has its own place for the account of the change.
func (v View) FormExplains() bool {
	return slices.ContainsFunc(v.Form(), func(s FormSection) bool { return s.Topic == convention.Change })
}

func (v View) facts() convention.Facts {
	round, setup := v.Published(), v.Setup
	// Nobody checked the messages of people's own commits.
	own := len(round.Foreign) == 0
	facts := convention.Facts{
		SignedOff: own && setup.Config.Commit.SignOff, HasFragment: round.HasFragment,
		Conventional: own && setup.Conventional && convention.IsConventional([]string{Title(v.Run)}),
	}
	for _, result := range round.Verdict.Results {
		_, configured := setup.Config.Gates[result.Name]
		switch {
		case result.Status != judge.Passed:
		case result.Name == tests.Gate.Name:
			facts.TestsPass = len(tests.Excuses.Of(round.Verdict)) == 0
		case result.Name == redgreen.Gate.Name:
			facts.TestsAdded = true
		// A linter's gate also passes with the findings that the base has.
		case (configured || slices.Contains(setup.LinterNames(), result.Name)) && !result.Inherited:
			facts.Passed = append(facts.Passed, result.Name)
		}
	}
	return facts
}

// ReplyTo is the builder's answer to a comment on a line, if any.
func (v View) ReplyTo(comment int64) string {
	replies := v.Round().Replies
	if at := slices.IndexFunc(replies, func(reply envelope.Reply) bool { return reply.Comment == comment }); at >= 0 {
		return replies[at].Text
	}
	return ""
}
