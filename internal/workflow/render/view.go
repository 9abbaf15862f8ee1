package render

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"proofmill/forge"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/gates/manual"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/text/markdown"
	"proofmill/internal/text/redact"
	"proofmill/internal/text/secrets"
)

// defaultExpiry is how long a plan or a question waits unless the repository says otherwise.
const defaultExpiry = 14 * 24 * time.Hour

// Site is what texts say about this installation.
type Site struct {
	// URL is the dashboard's public address, if it has one.
	URL         string
	Fingerprint string
	Cap         run.Spend
}

// View is a run as templates see it.
type View struct {
	run.Run
	Site Site
	// It is the subject of one text: a plan, a gate's result, a command.
	It any

	terminal bool
	flags    []string
}

// View returns the view of a run.
func (s Site) View(r run.Run) View { return View{Run: r, Site: s} }

// About returns the view with its subject set.
func (v View) About(it any) View {
	v.It = it
	return v
}

// ForTerminal returns the view for a reader who is not on a forge, and is shown everything whole.
// The flags end each command that the reader is told to type.
func (v View) ForTerminal(flags ...string) View {
	v.terminal, v.flags = true, flags
	return v
}

// Render fills in a template of the folder comments.
func (v View) Render(name string) (string, error) {
	if v.terminal || v.Local() {
		return whole(comments, name, v)
	}
	return fit(name, v)
}

// Handoff writes the resume pack, without whatever looks like a secret.
func (v View) Handoff() (string, error) {
	pack, err := v.Render("handoff")
	return secrets.Mask(redact.New().String(pack)), err
}

// SafeRelease makes an agent's release notes fit for the run's forge.
func (Site) SafeRelease(r run.Run, release forge.Release) forge.Release {
	if !r.Local() {
		release.Notes = markdown.Prose(release.Notes)
	}
	return release
}

func plainLine(text string) string { return markdown.Plain(oneLine(text)) }

// Link is the run's page on the dashboard, if there is one.
func (v View) Link() string {
	if v.Site.URL == "" || v.Local() || v.ID == "" {
		return ""
	}
	return v.Site.URL + "/runs/" + v.ID
}

// Say spells a command as the run's people give it: in a comment, or in a terminal.
func (v View) Say(verb string, rest ...string) string {
	if v.Local() {
		return v.Shell(strings.Replace(verb, "retry", "resume", 1), rest...)
	}
	words := []string{"/proofmill", verb}
	if verb == "approve" {
		words = []string{"/approve"}
	}
	return "`" + strings.Join(append(words, rest...), " ") + "`"
}

// Shell spells a command line about this run.
func (v View) Shell(verb string, rest ...string) string {
	return "`" + strings.Join(slices.Concat([]string{"proofmill", verb, v.ID}, rest, v.flags), " ") + "`"
}

// Expiry is how long the run waits for a person.
func (v View) Expiry() time.Duration {
	if v.Setup == nil {
		return defaultExpiry
	}
	return cmp.Or(v.Setup.Config.Approval.Expires, defaultExpiry)
}

// GateNames lists the gates that will judge the plan, with the repository's own by name.
func (v View) GateNames() (names []string) {
	for _, name := range v.Setup.Pipeline.GateNames() {
		meant := []string{name}
		if name == gates.Own {
			meant = append(gates.Names(v.Setup.Config, func(gate judge.Gate) bool { return gate.Own }), v.Setup.LinterNames()...)
		}
		names = append(names, slices.DeleteFunc(meant, func(name string) bool { return name == manual.Gate.Name || slices.Contains(names, name) })...)
	}
	return names
}

// Publishes reports whether the pipeline makes a change, rather than a report.
func (v View) Publishes() bool {
	return v.Setup == nil || v.Setup.Pipeline.Doing(pipeline.Publish) != ""
}

// AwaitsPerson reports whether a result is the one that a person signs off.
func (View) AwaitsPerson(result judge.Result) bool { return result.Name == manual.Gate.Name }
