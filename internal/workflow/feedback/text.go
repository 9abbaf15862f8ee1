package feedback

import (
	"fmt"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/text/usertext"
)

const (
	maxFeedback = 24 << 10
	// maxQuoted is how many of a gate's failures are written out.
	maxQuoted = 15
)

// failures writes out what stands against a change, less any line that quotes one of withheld.
func failures(verdict judge.Verdict, withheld map[string]bool) string {
	var text strings.Builder
	for _, r := range verdict.Results {
		if !r.Blocks() {
			continue
		}
		fmt.Fprintf(&text, "Gate %s failed. %s\n", r.Name, r.Summary)
		count := r.Count(judge.Failure)
		for _, finding := range r.Findings[:min(count, maxQuoted)] {
			text.WriteString("- " + where(finding) + withhold(finding.Text(), withheld) + "\n")
		}
		if count > maxQuoted {
			fmt.Fprintf(&text, "- and %d more\n", count-maxQuoted)
		}
		text.WriteString("\n")
	}
	return usertext.Clip(strings.TrimSpace(text.String()), maxFeedback)
}

func where(f judge.Finding) string {
	switch {
	case f.Line > 0:
		return fmt.Sprintf("%s:%d: ", f.Path, f.Line)
	case f.Path != "":
		return f.Path + ": "
	}
	return ""
}

func withhold(message string, withheld map[string]bool) string {
	lines := strings.Split(message, "\n")
	for i, line := range lines {
		// Runners put marks and line numbers before the code that they quote.
		code := strings.TrimLeft(line, " \t>E|0123456789")
		if withheld[strings.TrimSpace(line)] || withheld[strings.TrimSpace(code)] {
			lines[i] = "[a line of the builder's code]"
		}
	}
	return strings.Join(lines, "\n  ")
}

// suspicions writes out what experiments suggest of one part of a change. It names functions and lines, and quotes no code.
func suspicions(verdict judge.Verdict, suspect judge.Suspect) string {
	var notes []string
	for _, proof := range verdict.Criteria {
		if proof.Suspect == suspect && proof.Priority == judge.Must {
			notes = append(notes, proof.ID+": "+proof.Note)
		}
	}
	return strings.Join(notes, "\n")
}

// builderLines are the lines of source that the change added, which a traceback may quote.
func builderLines(pass *judge.Pass) map[string]bool {
	const shortest = 4
	lines := map[string]bool{}
	for _, change := range pass.Changed(pass.Paths.IsSourceCode) {
		edit := pass.EditOf(change)
		for line := range strings.Lines(edit.After) {
			line = strings.TrimSpace(line)
			if len(line) >= shortest && !strings.Contains(edit.Before, line) {
				lines[line] = true
			}
		}
	}
	return lines
}
