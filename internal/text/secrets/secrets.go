// Package secrets finds the credentials that a history adds, by gitleaks' default rules.
//
// Nothing in the repository configures it: not a gitleaks config, an ignore
// file, an allow comment, or the name of the file that a token is put in.
package secrets

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"
	"github.com/zricethezav/gitleaks/v8/report"
	"github.com/zricethezav/gitleaks/v8/sources"
)

// Leak is one credential. Path is empty for a commit's message.
type Leak struct {
	Commit, Path string
	Line         int
	Rule         string
	// Secret is for telling whether it was there before. It must not be shown.
	Secret string
}

// genericRules know no provider's format, so they also match digests and made-up values.
var genericRules = []string{guessing, "jwt", "jwt-base64", "curl-auth-header", "curl-auth-user"}

// Generic reports whether only a person can tell if the value is a secret.
func (l Leak) Generic() bool { return slices.Contains(genericRules, l.Rule) }

const (
	chunkSize = 256 << 10
	// overlap is scanned twice, so that a secret across two chunks is found.
	overlap  = 8 << 10
	maxLeaks = 200
	// guessing is the one rule that goes by entropy alone, and misfires on checksums and images.
	guessing = "generic-api-key"
)

var defaults = sync.OnceValues(func() (rules config.ViperConfig, err error) {
	return rules, toml.Unmarshal([]byte(config.DefaultConfig), &rules)
})

type scanner struct {
	commit, path string
	line         int
	kind         byte // the current line's first
	midLine      bool
	added        []byte
	leaks        []Leak
	// generic counts the generic leaks, which have a limit of their own so that they cannot crowd out a token.
	generic int

	// Compiling all the rules takes longer than the rest of a small run, so each waits for its keyword.
	active   map[string]bool
	detector *detect.Detector
	noisy    []*config.Allowlist
}

// Scan reads what checkout's History wrote, in constant memory.
func Scan(history io.Reader) ([]Leak, error) {
	s := &scanner{active: map[string]bool{}}
	reader := bufio.NewReaderSize(history, 64<<10)
	for {
		part, err := reader.ReadSlice('\n')
		if len(part) == 0 {
			if errors.Is(err, io.EOF) {
				err = s.flush()
			}
			return s.leaks, err
		}
		if err := s.take(part); err != nil {
			return nil, err
		}
	}
}

// take reads a line, or the next part of a long one.
func (s *scanner) take(part []byte) (err error) {
	midLine := s.midLine
	s.midLine = part[len(part)-1] != '\n'
	if !midLine {
		s.kind, err = s.start(part)
		part = part[1:]
	}
	if err != nil || s.kind != '+' && s.kind != ' ' {
		return err
	}
	return s.add(part)
}

var hunkHeader = regexp.MustCompile(`^@@ -\S+ \+(\d+)`)

// start reads the beginning of a line, and returns its kind.
func (s *scanner) start(line []byte) (kind byte, err error) {
	switch m := hunkHeader.FindSubmatch(line); {
	case bytes.HasPrefix(line, []byte("commit ")):
		err = s.flush()
		s.commit, s.path, s.line = strings.TrimSpace(string(line[len("commit "):])), "", 0
	case bytes.HasPrefix(line, []byte("diff ")):
		err = s.flush()
		s.line = 0
	case s.line == 0 && bytes.HasPrefix(line, []byte("+++ ")):
		name := strings.TrimRight(string(line[4:]), "\t\n")
		if unquoted, err := strconv.Unquote(name); err == nil {
			name = unquoted
		}
		s.path = strings.TrimPrefix(name, "b/")
	case m != nil:
		err = s.flush()
		s.line, _ = strconv.Atoi(string(m[1])) // digits
	default:
		return line[0], nil
	}
	return 0, err
}

func (s *scanner) add(text []byte) error {
	s.added = append(s.added, text...)
	if len(s.added) < chunkSize {
		return nil
	}
	done, rest := s.added[:len(s.added)-overlap], slices.Clone(s.added[len(s.added)-overlap:])
	lines := bytes.Count(done, []byte("\n"))
	err := s.flush()
	s.line, s.added = s.line+lines, rest
	return err
}

func (s *scanner) flush() error {
	text := textOf(s.added)
	s.added = s.added[:0]
	if text == "" || len(s.leaks)-s.generic >= maxLeaks {
		return nil
	}
	if err := s.activate(strings.ToLower(text)); err != nil || s.detector == nil {
		return err
	}
	noisy := slices.ContainsFunc(s.noisy, func(a *config.Allowlist) bool { return a.PathAllowed(s.path) })
	found, err := s.detect(breakEmptyMarkers(text))
	for _, f := range found {
		leak := Leak{Commit: s.commit, Path: s.path, Line: s.line + f.StartLine, Rule: f.RuleID, Secret: strings.ReplaceAll(f.Secret, "\x00", "")}
		if !noisy || f.RuleID != guessing {
			s.keep(leak)
		}
	}
	return err
}

// detect looks again if a match holds a keyword that the text hid by encoding it, or a provider's token would pass for generic.
func (s *scanner) detect(text string) ([]report.Finding, error) {
	fragment := detect.Fragment(sources.Fragment{Raw: text, FilePath: s.path}) //nolint:staticcheck // for the only call that takes a path
	found, known := s.detector.Detect(fragment), len(s.active)
	var matches strings.Builder
	for _, f := range found {
		matches.WriteString(strings.ToLower(f.Match) + "\n")
	}
	if err := s.activate(matches.String()); err != nil || len(s.active) == known {
		return found, err
	}
	return s.detector.Detect(fragment), nil
}

func (s *scanner) keep(leak Leak) {
	if leak.Generic() && s.generic >= maxLeaks || slices.Contains(s.leaks, leak) {
		return
	}
	s.leaks = append(s.leaks, leak)
	if leak.Generic() {
		s.generic++
	}
}

// activate makes the detector know every rule that has a keyword in the text.
func (s *scanner) activate(text string) error {
	all, err := defaults()
	if err != nil {
		return err
	}
	known, chosen := len(s.active), all
	chosen.Rules, chosen.MinVersion = nil, ""
	for _, rule := range all.Rules {
		appears := func(keyword string) bool { return strings.Contains(text, strings.ToLower(keyword)) }
		if s.active[rule.ID] || slices.ContainsFunc(rule.Keywords, appears) {
			rule.Keywords = slices.Clone(rule.Keywords) // Translate writes to them
			s.active[rule.ID], chosen.Rules = true, append(chosen.Rules, rule)
		}
	}
	if len(s.active) == known {
		return nil
	}
	return s.compile(chosen)
}

// compiling guards the globals of gitleaks' config package.
var compiling sync.Mutex

func (s *scanner) compile(chosen config.ViperConfig) error {
	compiling.Lock()
	defer compiling.Unlock()
	rules, err := chosen.Translate()
	if err != nil {
		return err
	}
	s.noisy = rules.Allowlists
	rules.Allowlists = nil
	for _, list := range s.noisy {
		anywhere := &config.Allowlist{Regexes: list.Regexes, StopWords: list.StopWords, RegexTarget: list.RegexTarget}
		rules.Allowlists, err = append(rules.Allowlists, anywhere), errors.Join(err, anywhere.Validate())
	}
	s.detector = detect.NewDetector(rules)
	s.detector.IgnoreGitleaksAllow, s.detector.MaxDecodeDepth = true, 1
	return err
}
