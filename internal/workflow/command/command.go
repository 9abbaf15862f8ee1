// Package command finds what a comment asks of the bot.
//
// A command counts only on a line of its own that a reader sees as the
// commenter's own words. Whether the commenter may give it is not decided here.
// Against decides both what is offered and what is accepted, so that no offer is a dead end.
package command

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/text/markdown"
	"proofmill/internal/text/usertext"
)

// Name is a command's verb.
type Name string

// The commands. NearMiss is a line that was probably meant as one.
const (
	Approve  Name = "approve"
	Revise   Name = "revise"
	Abort    Name = "abort"
	Retry    Name = "retry"
	Status   Name = "status"
	Passive  Name = "passive"
	Help     Name = "help"
	Handoff  Name = "handoff"
	SignOff  Name = "sign-off"
	Resolve  Name = "resolve"
	Recheck  Name = "recheck"
	Check    Name = "check"
	Ask      Name = "ask"
	Patch    Name = "patch"
	Draft    Name = "draft"
	Waive    Name = "waive"
	NearMiss Name = "near-miss"
)

const maxText = 16 << 10

var (
	withoutText = []Name{Abort, Status, Passive, Help, Handoff, Resolve, Recheck, Patch, Draft}
	attempt     = regexp.MustCompile(`(?i)^[/\\] ?(ap+r+o*v\w*|ap+orv\w*|pro+f+[- ]?mil+\w*)\b`)
	nextCommand = regexp.MustCompile(`(?i)\n\s*/(?:proofmill|approve)\b`)
	commitID    = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
	// mailTrailer starts a signature, or the quoted mail that was answered.
	mailTrailer = regexp.MustCompile(`(?m)^(-- ?|On .{5,200} wrote:|-+ ?Original Message ?-+|Sent from my .*|Get Outlook for (iOS|Android).*)$`)
)

// Command is one request.
type Command struct {
	Name Name
	// Plan is the number after approve, or 0.
	Plan int
	// Text is the feedback, the hint, the question, the commit that is meant, or a gate and a reason; for a near miss, the line.
	Text string
	// Bare is set for /approve without our name, which other bots answer too.
	Bare bool
	// InMarkup is set for a near miss that would be a command without its bullet or backticks.
	// Text is then that command.
	InMarkup bool
}

// Parse is Bot.Parse for an account named proofmill.
func Parse(body string) []Command { return Bot("").Parse(body) }

// Parse returns a comment's commands in order, each verb but waive once. A near miss is
// returned only when there is no command. A mention of the bot may stand in place of /proofmill.
func (b Bot) Parse(body string) []Command {
	var commands, misses []Command
	for _, line := range markdown.OwnLines(body) {
		found, ok := parseLine(b.spelledOut(line))
		switch {
		case ok && !slices.ContainsFunc(commands, found.repeats):
			commands = append(commands, found)
			if found.Name == Revise || found.Name == Retry || found.Name == Ask {
				return commands // what follows is its text
			}
		case !ok && len(misses) == 0 && attempt.MatchString(line.Text):
			bare := !strings.Contains(strings.ToLower(line.Text), "mil")
			misses = []Command{{Name: NearMiss, Text: usertext.Clip(line.Text, 80), Bare: bare}}
		}
	}
	switch {
	case len(commands) > 0:
		return commands
	case len(misses) > 0:
		return misses
	}
	return inMarkup(body)
}

func (b Bot) spelledOut(line markdown.Line) markdown.Line {
	if rest, _, isBot := b.addressee(line.Text); isBot {
		line.Text = "/proofmill " + strings.TrimPrefix(rest, "/proofmill ")
	}
	return line
}

func (c Command) repeats(earlier Command) bool {
	return c.Name == earlier.Name && (c.Name != Waive || c.Text == earlier.Text)
}

func parseLine(line markdown.Line) (Command, bool) {
	words := strings.Fields(strings.ToLower(line.Text))
	switch {
	case len(words) > 0 && words[0] == "/approve":
		return approval(words[1:], true)
	case len(words) < 2 || words[0] != "/proofmill":
		return Command{}, false
	}
	name, args := Name(strings.TrimSuffix(words[1], ":")), words[2:]
	switch name {
	case Approve:
		return approval(args, false)
	case Revise, Retry, Ask, Waive:
		text := strings.TrimSpace(line.Text[len("/proofmill"):])[len(words[1]):] + "\n" + line.Rest
		if at := nextCommand.FindStringIndex(text); at != nil && name == Waive { // one comment may waive several gates
			text = text[:at[0]]
		}
		return Command{Name: name, Text: Words(text)}, true
	case SignOff, Check:
		commit := strings.Join(args, " ")
		return Command{Name: name, Text: commit}, commit == "" || commitID.MatchString(commit)
	}
	return Command{Name: name}, len(args) == 0 && slices.Contains(withoutText, name)
}

func approval(args []string, bare bool) (Command, bool) {
	if len(args) == 0 {
		return Command{Name: Approve, Bare: bare}, true
	}
	number, err := strconv.Atoi(strings.TrimPrefix(args[0], "#"))
	return Command{Name: Approve, Plan: number, Bare: bare}, len(args) == 1 && err == nil && number > 0
}

// Words returns what a person wrote in a comment, without hidden text or what their mail program added.
func Words(body string) string {
	body = markdown.Visible(body)
	if at := mailTrailer.FindStringIndex(body); at != nil {
		body = body[:at[0]]
	}
	return usertext.Clip(strings.TrimSpace(body), maxText)
}
