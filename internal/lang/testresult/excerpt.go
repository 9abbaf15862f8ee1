package testresult

import (
	"cmp"
	"regexp"
	"strings"

	"proofmill/internal/text/usertext"
)

var (
	// warning starts what a compiler, a package manager or an interpreter says before it goes on.
	warning = regexp.MustCompile(`^(?:\(node:\d+\) |\S+:\d+(?::\d+)?: |npm |\[)?(?:\[\w+\] )?(?:\w*Warning|warning|WARNING|warn|WARN)\b[\]:\[ ]`)
	// underWarning is a line that belongs to the warning above it.
	underWarning = regexp.MustCompile("^(?:\\s|\\d* *\\||\\.\\.\\.|(?:help|note): |\\(Use `node --trace)")
	// cause starts what made a command fail.
	cause = regexp.MustCompile(`(?m)^[ \t]*(?:error\b|ERROR\b|\[ERROR\]|\[?ERR_\w+|npm (?:error|ERR!)|fatal\b|go: \S+@\S+: |panic: |E {3}|--- FAIL|not ok |thread '.*panicked|` +
		`\S+:\d+(?::\d+)?: (?:fatal )?error|[\w$.]*(?:Error|Exception)(?::| \[))`)
)

// afterWarnings drops the warnings before the first error. With no error that it knows, it drops only those at the start.
func afterWarnings(output string) string {
	before, hasCause := output, false
	if at := cause.FindStringIndex(output); at != nil {
		before, hasCause = output[:at[0]], true
	}
	var kept strings.Builder
	read, inWarning := 0, false
	for line := range strings.Lines(before) {
		if inWarning = warning.MatchString(line) || inWarning && underWarning.MatchString(line); !inWarning {
			if !hasCause {
				break
			}
			kept.WriteString(line)
		}
		read += len(line)
	}
	return cmp.Or(kept.String()+output[read:], output)
}

// Excerpt shortens a failure's output to its first error and its end. Without an error that it knows, it keeps the end.
func Excerpt(output string, limit int) string {
	output = afterWarnings(output)
	if len(output) <= limit {
		return output
	}
	at := cause.FindStringIndex(output)
	if at == nil {
		return usertext.Tail(output, limit)
	}
	// The lines just before an error often say where it is.
	start := max(at[0]-limit/8, 0)
	if start > 0 {
		start += strings.IndexByte(output[start-1:], '\n')
	}
	from := afterWarnings(output[start:])
	if len(from) <= limit {
		return from
	}
	head := usertext.Clip(from, limit*2/3) + "\n"
	return head + usertext.Tail(from, limit-len(head))
}

// vague matches an error that only points at another.
var vague = regexp.MustCompile(`(?i)subprocess-exited-with-error|metadata-generation-failed|see above|complete log|for more information|^\S+ (?:\S+ )?code \S+$|^(?:npm )?\W*\w+\W*$`)

// Cause returns the first line of a failure's output that says what went wrong, or "".
func Cause(output string) string {
	for line := range strings.Lines(Plain(output)) {
		if text := strings.TrimSpace(line); cause.MatchString(text) && !vague.MatchString(text) {
			return usertext.Clip(text, 200)
		}
	}
	return ""
}
