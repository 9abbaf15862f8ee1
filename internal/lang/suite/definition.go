package suite

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Source is the text of a file that holds tests, indexed by where they start.
// It goes by indentation, so that one reader serves every language.
type Source struct {
	lines  []string
	starts map[string][]int
}

var (
	declaration = regexp.MustCompile(`^\s*(?:pub |public |async |export )*(?:func|def|fn|void|function) +([\pL\pN_]+)`)
	titled      = regexp.MustCompile("(?:\\b(?:test|it|describe|suite|specify)(?:\\.\\w+)*|\\))\\s*\\(\\s*(?:'((?:[^'\\\\]|\\\\.)*)'|\"((?:[^\"\\\\]|\\\\.)*)\"|`([^`]*)`)")
	unescape    = strings.NewReplacer(`\'`, `'`, `\"`, `"`, `\\`, `\`)
)

// NewSource indexes a file's text.
func NewSource(text string) Source {
	s := Source{lines: strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), starts: map[string][]int{}}
	for i, line := range s.lines {
		if m := declaration.FindStringSubmatch(line); m != nil {
			s.starts[m[1]] = append(s.starts[m[1]], i)
		} else if m := titled.FindStringSubmatch(line); m != nil {
			title := unescape.Replace(m[1] + m[2] + m[3])
			s.starts[title] = append(s.starts[title], i)
		}
	}
	return s
}

// Define returns the text of a test and its first line, or "" if it is not found
// by name. A subtest with no text of its own has its parent's. Where several
// have one name, as after a redefinition, the text holds them all.
func (s Source) Define(t Test) (text string, line int) {
	names := slices.Clone(t.Path)
	if path.Ext(t.File) == ".go" {
		names = names[:1]
	}
	for _, name := range slices.Backward(names) {
		starts := s.starts[name]
		if len(starts) == 0 {
			starts = s.starts[withoutParameters(name)]
		}
		for _, start := range starts {
			text += s.block(start)
		}
		if text != "" {
			return text, starts[0] + 1
		}
	}
	return "", 0
}

// Names reports whether a test's own name is written out, and not computed.
func (s Source) Names(t Test) bool { return len(s.starts[t.Path[len(t.Path)-1]]) > 0 }

// block returns the lines from start to where the indentation returns, with the decorators above.
func (s Source) block(start int) string {
	depth := indent(s.lines[start])
	end := start + 1
	for next := end; next < len(s.lines); next++ {
		trimmed := strings.TrimSpace(s.lines[next])
		if trimmed == "" {
			continue
		}
		closes := indent(s.lines[next]) == depth && strings.ContainsAny(trimmed[:1], ")]}")
		if indent(s.lines[next]) <= depth && !closes {
			break
		}
		end = next + 1
	}
	return strings.Join(s.lines[s.decorated(start):end], "\n") + "\n"
}

func (s Source) decorated(start int) int {
	depth, first := indent(s.lines[start]), start
	for above := start - 1; above >= 0; above-- {
		trimmed := strings.TrimSpace(s.lines[above])
		switch {
		case strings.HasPrefix(trimmed, "@") || strings.HasPrefix(trimmed, "#["):
			first = above
		case trimmed == "" || indent(s.lines[above]) <= depth && !strings.ContainsAny(trimmed[:1], ")]"):
			return first
		}
	}
	return first
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

var (
	assertion = regexp.MustCompile(`\bexpect\s*[(.]|\bassert|\bshould\b\.|\bt\.(?:Error|Fatal)|\brequire\.`)
	snapshot  = regexp.MustCompile(`(?:Match|Matching)(?:Inline|File)?Snapshot\(|assert\.(?:file)?[sS]napshot\(|== *snapshot\b|snapshot\.assert_match|assert_\w*snapshot!`)
)

// OnlySnapshots reports whether all that a test's text checks is snapshots.
func OnlySnapshots(definition string) bool {
	_, body, _ := strings.Cut(definition, ",")
	if !titled.MatchString(definition) {
		body = definition
	}
	snapshots := len(snapshot.FindAllString(body, -1))
	return snapshots > 0 && snapshots >= len(assertion.FindAllString(body, -1))
}

var token = regexp.MustCompile(`[\pL\pN_]+|\S`)

// SameButForNames reports whether two definitions differ only in a few words, as after a rename.
func SameButForNames(before, after string) bool {
	old, now := token.FindAllString(before, -1), token.FindAllString(after, -1)
	if len(old) == 0 || len(old) != len(now) {
		return false
	}
	renamed := map[[2]string]bool{}
	for i := range old {
		if old[i] == now[i] {
			continue
		}
		if !word.MatchString(old[i]) || !word.MatchString(now[i]) {
			return false
		}
		renamed[[2]string{old[i], now[i]}] = true
	}
	return len(renamed) <= 4
}

var word = regexp.MustCompile(`^[\pL_]`)
