package lint

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

var (
	// fileLine matches "path:12:3: message" and "path(12,3): message".
	fileLine = regexp.MustCompile(`^(?:vet: |[ \t]*)([^\s:(][^:(\n]*)(?::(\d{1,9})(?::\d+)?(?::| -)?|\((\d{1,9}),\d+\):)[ \t]*(.*)$`)
	// arrow is the place under a message, as Ruff and Rust's tools write it.
	arrow = regexp.MustCompile(`^\s*--> (.+?):(\d{1,9}):\d+$`)
	// listed is a place under a file's name, as ESLint writes it.
	listed = regexp.MustCompile(`^\s+(\d{1,9}):\d+\s+(error|warning)\s+(.*)$`)
)

// ReadLines finds places in the output that tools write for people.
func ReadLines(output string) []Finding {
	var findings []Finding
	heading := ""
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, " \r\n")
		if m := arrow.FindStringSubmatch(line); m != nil {
			findings = append(findings, Finding{Path: m[1], Line: number(m[2]), Message: heading})
		} else if m := listed.FindStringSubmatch(line); m != nil {
			findings = append(findings, Finding{Path: heading, Line: number(m[1]), Message: strings.Join(strings.Fields(m[3]), " "), Warning: m[2] == "warning"})
		} else if m := fileLine.FindStringSubmatch(line); m != nil {
			findings = append(findings, Finding{Path: m[1], Line: number(m[2] + m[3]), Message: strings.TrimSpace(m[4])})
		} else if line != "" && line[0] != ' ' {
			heading = line
		}
	}
	return findings
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // the patterns take only digits
	return n
}

// JSONValues returns the values of one shape that start a line of output, whatever stands between them.
func JSONValues[T any](output string) (values []T) {
	for output != "" {
		if output[0] == '{' || output[0] == '[' {
			var value T
			decoder := json.NewDecoder(strings.NewReader(output))
			if decoder.Decode(&value) == nil {
				values = append(values, value)
			}
			output = output[decoder.InputOffset():]
		}
		_, output, _ = strings.Cut(output, "\n")
	}
	return values
}
