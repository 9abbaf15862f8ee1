package testresult

import (
	"regexp"
	"strings"

	"proofmill/internal/text/usertext"
)

// Assertion is the Cause of a test that checked something and found it wrong.
const Assertion = "assertion"

var (
	colours = regexp.MustCompile(`\x1b?\[[0-9;]+m|\x1b\[[0-9;?]*[A-Za-z]`)
	// frames are the lines of a stack trace or of quoted code, which move when any line above them does.
	frames    = regexp.MustCompile(`^\s+(?:at |❯ |\.\.\. \d+ more)|^\s*>?\s*\d*\s\|`)
	errorName = regexp.MustCompile(`^(?:[\w$]+\.)*((?:[A-Z]\w*)?(?:Error|Exception|Failure))\b`)
	// volatile is what differs between two runs of one failure: places, addresses, durations, times, ids and temporary paths.
	volatile = regexp.MustCompile(`:\d+(?::\d+)?|\(\d+,\d+\)|\bline \d+|0x[0-9a-fA-F]+|\d+(?:\.\d+)? ?(?:[mµn]?s|seconds?)\b|` +
		`\d{4}[-/]\d\d[-/]\d\d[T ]?\d*(?::\d\d)*(?:\.\d+)?|\d{10,}|[0-9a-f]{8}-[0-9a-f-]{27}|/tmp/\S+`)
)

// Plain returns a runner's output without its colours.
func Plain(output string) string {
	// Every line of a log comes through here, and the pattern is slow to find nothing.
	if !strings.Contains(output, "[") {
		return output
	}
	return colours.ReplaceAllString(output, "")
}

// Fail marks a test as failed, with what its runner said.
func (t *Test) Fail(output string) {
	output = strings.TrimSpace(Plain(output))
	t.Status = Failed
	t.Output = fromCause(output)
	t.Message = fromCause(withoutFrames(output))
	t.Cause = CauseOf(t.Message)
}

// fromCause keeps the start of a test's output, where its error is, unless other output has pushed that out of sight.
func fromCause(output string) string {
	output = afterWarnings(output)
	if at := cause.FindStringIndex(output); at != nil && at[0] > MaxOutput/2 {
		return Excerpt(output, MaxOutput)
	}
	return usertext.Clip(output, MaxOutput)
}

func withoutFrames(output string) string {
	var kept strings.Builder
	for line := range strings.Lines(output) {
		if !frames.MatchString(line) {
			kept.WriteString(line)
		}
	}
	return strings.TrimSpace(kept.String())
}

// CauseOf reads the kind of error that a message starts with.
func CauseOf(message string) string {
	m := errorName.FindStringSubmatch(message)
	switch {
	case strings.HasPrefix(strings.ToLower(message), "assert"):
		return Assertion
	case m == nil:
		return ""
	case strings.Contains(m[1], "Assertion"), strings.Contains(m[1], "Comparison"), strings.Contains(m[1], "Expectation"):
		return Assertion
	}
	return m[1]
}

// Steady returns the lines of a failure's message without what differs from run to run.
func (t Test) Steady() []string {
	var lines []string
	for line := range strings.Lines(volatile.ReplaceAllString(t.Message, "#")) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

// Headline is a failure's error in one short line.
func (t Test) Headline() string {
	const limit = 200
	lines := strings.Split(afterWarnings(t.Message), "\n")
	for i, line := range lines {
		if errorName.MatchString(strings.TrimSpace(line)) || cause.MatchString(line) {
			lines = lines[i:]
			break
		}
	}
	return usertext.Clip(strings.Join(strings.Fields(strings.Join(lines, " ")), " "), limit)
}
