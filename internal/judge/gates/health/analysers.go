package health

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
	"proofmill/internal/lang/measure"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/text/usertext"
)

// Runner runs a program in a folder that holds only some files. It returns the
// standard output whatever the exit status, and nothing if the program is missing.
type Runner func(ctx context.Context, files map[string][]byte, argv []string) ([]byte, error)

var annotation = regexp.MustCompile(`^::\w+[ ,].*?file=(?:[^,]*/)?(\w+)\.\w+,line=(\d+).*?::.*?(?:\(|complexity of )(\d+)`)

// analyse asks an analyser about everything above 1, and applies the real limits here.
func (m *measuring) analyse(ctx context.Context, language lang.Language, tool measure.Analyser, files []string, run Runner) error {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return all.Languages.Of(file) != language })
	unseen := slices.DeleteFunc(slices.Sorted(maps.Keys(tool.Titles)), func(metric measure.Metric) bool { return m.limits[metric] == 0 })
	if len(files) == 0 || len(unseen) == 0 {
		return nil
	}
	output, err := run(ctx, m.copies(tool, files), tool.Argv)
	if err != nil {
		return fmt.Errorf("%s: %w", tool.Name, err)
	}
	for line := range strings.Lines(string(output)) {
		match := annotation.FindStringSubmatch(line)
		_, title, _ := strings.Cut(line, "title=")
		title, _, _ = strings.Cut(title, ",")
		for metric, pattern := range tool.Titles {
			if match == nil || !pattern.MatchString(title) {
				continue
			}
			unseen = slices.DeleteFunc(unseen, func(other measure.Metric) bool { return other == metric })
			m.addAnnotation(metric, files, match[1:])
		}
	}
	for _, metric := range unseen {
		m.Unmeasured = append(m.Unmeasured, fmt.Sprintf("%s of %s, which needs %s on PATH", metric, language.Name(), tool.Name))
	}
	return nil
}

// copies gives the files other names and no suppressions, so that nothing in the repository can configure the analyser.
func (m *measuring) copies(tool measure.Analyser, files []string) map[string][]byte {
	copies := map[string][]byte{}
	for name, content := range tool.Files {
		copies[name] = []byte(content)
	}
	suppression := regexp.MustCompile("(?i)" + strings.Join(tool.Suppressions, "|"))
	for i, file := range files {
		content := bytes.Clone(m.files[file])
		for _, token := range all.Languages.Of(file).Tokens(file, string(content)) {
			if token.Kind == syntax.Comment {
				copy(content[token.Offset:], suppression.ReplaceAllStringFunc(token.Text, func(word string) string { return strings.Repeat("-", len(word)) }))
			}
		}
		copies[strconv.Itoa(i)+path.Ext(file)] = content
	}
	return copies
}

// addAnnotation takes a copy's name, a line and a value.
func (m *measuring) addAnnotation(metric measure.Metric, files, fields []string) {
	index, err := strconv.Atoi(fields[0])
	if err != nil || index >= len(files) {
		return // the probe
	}
	breach := Breach{Metric: metric, Path: files[index]}
	breach.Line, _ = strconv.Atoi(fields[1])            // digits
	breach.Value, _ = strconv.ParseFloat(fields[2], 64) // digits
	if breach.Value <= float64(m.limits[metric]) {
		return
	}
	if lines := m.lines(breach.Path); breach.Line >= 1 && breach.Line <= len(lines) {
		breach.Subject = subject(lines[breach.Line-1])
	}
	m.add(breach)
}

func subject(line []byte) string {
	return usertext.Clip(strings.Join(strings.Fields(string(line)), " "), 80)
}

// OnHost is the Runner for a person's own work tree.
func OnHost(ctx context.Context, files map[string][]byte, argv []string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "proofmill-health-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return nil, err
		}
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = dir
	output, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); exited || errors.Is(err, exec.ErrNotFound) {
		err = ctx.Err()
	}
	return output, err
}
