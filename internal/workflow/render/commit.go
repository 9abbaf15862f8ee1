package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/text/markdown"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/convention"
)

const maxSubject, maxTitle = 100, 200

var (
	commitTypes = map[string]string{"bug": "fix", "feature": "feat", "new project": "feat", "refactor": "refactor", "docs": "docs"}
	// ownTrailer matches a trailer that only code may write, since it records who decided what.
	ownTrailer = regexp.MustCompile(`(?i)^(?:approved-by|requested-by|proofmill-run):`)
	// seeAlso points to issues without closing them.
	seeAlso = regexp.MustCompile(`(?i)^(?:refs?|see-also|related-to|issue|bug): [#\d, ]+$`)
	signOff = regexp.MustCompile(`(?i)^signed-off-by:`)
)

// wording writes the subjects of one run.
type wording struct {
	convention.Style
	kind string
	// intact matches what must not be defused: addresses, and references to the run's own issue.
	intact *regexp.Regexp
}

func wordingOf(r run.Run, plan envelope.Plan) wording {
	w := wording{Style: convention.Style{Pattern: r.Setup.Config.Commit.Pattern, Conventional: r.Setup.Conventional}, kind: "chore"}
	if slices.ContainsFunc(plan.Criteria, judge.ProvedBy(judge.RedGreen)) {
		w.kind = "fix"
	}
	w.kind = cmp.Or(commitTypes[plan.Kind], w.kind)
	w.intact = regexp.MustCompile(fmt.Sprintf(`<[\w.+\[\]-]*[\w\]]@[\w.-]+>|\w@[\w-]+\.[\w.-]+|(?:^|[\s(\[])#%d\b`, r.Issue))
	return w
}

func (w wording) plain(text string) string {
	text = markdown.Printable(text)
	var out strings.Builder
	at := 0
	for _, span := range w.intact.FindAllStringIndex(text, -1) {
		out.WriteString(markdown.Plain(text[at:span[0]]) + text[span[0]:span[1]])
		at = span[1]
	}
	return out.String() + markdown.Plain(text[at:])
}

func (w wording) line(text string) string {
	return strings.TrimSuffix(w.plain(oneLine(splitLine(text)[0])), ".")
}

func (w wording) subject(text string, limit int) string {
	return usertext.Clip(w.WithType(w.line(text), w.kind), limit)
}

// trailers keeps the builder's trailers, except those that code writes itself.
func (w wording) trailers(given []string, signs bool) string {
	var kept []string
	for _, line := range given {
		switch {
		case ownTrailer.MatchString(line), signs && signOff.MatchString(line):
		case seeAlso.MatchString(line):
			kept = append(kept, line)
		default:
			kept = append(kept, w.plain(line))
		}
	}
	return usertext.Clip(strings.Join(kept, "\n"), 2<<10)
}

// CheckSubject says why a plan's summary cannot be the subject of its commit and the title of its pull request.
func CheckSubject(r run.Run, plan envelope.Plan) error {
	w := wordingOf(r, plan)
	for _, limit := range []int{maxSubject, maxTitle} {
		if subject := w.subject(plan.Summary, limit); !w.Allows(subject) {
			return fmt.Errorf("summary becomes the commit's subject, of at most %d bytes, and %q does not match the repository's pattern %s", maxSubject, subject, w.Pattern)
		}
	}
	return nil
}

// Title is the title of a run's pull request.
func Title(r run.Run) string {
	plan := r.Approved().Body
	return wordingOf(r, plan).subject(plan.Summary, maxTitle)
}

// CommitMessage describes the round's change, and names who approved it.
func CommitMessage(r run.Run, author forge.Identity) (string, error) {
	round, plan := r.Round(), r.Approved().Body
	w := wordingOf(r, plan)
	body, trailers := convention.SplitTrailers(usertext.Lines(round.Summary))
	title := plan.Summary
	switch {
	case round.Replaces != "": // it holds the whole change again
	case round.Cause == run.Conflict:
		title, w.kind, w.Conventional = fmt.Sprintf("Merge %s into %s", r.Setup.BaseBranch, r.Branch), "chore", false
	case round.Cause != "" && body != "":
		title = body
	}
	if !w.Allows(w.subject(title, maxSubject)) {
		title, w = plan.Summary, wordingOf(r, plan) // which was held to the pattern before it was approved
	}
	if w.line(body) == w.line(title) && w.subject(title, maxSubject) == w.subject(title, 1000) {
		body = splitLine(body)[1]
	}
	signs := r.Setup.Config.Commit.SignOff
	data := map[string]any{
		"Run": r, "Subject": w.subject(title, maxSubject), "Body": w.plain(usertext.Clip(strings.TrimSpace(body), 8<<10)),
		"Trailers": w.trailers(trailers, signs), "Name": func(name string) string { return w.plain(oneLine(name)) },
	}
	if signs {
		data["SignOff"] = author
	}
	return whole(comments, "commit", data)
}
