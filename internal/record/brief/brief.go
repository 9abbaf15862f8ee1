// Package brief holds what was asked: an issue as it stood, or a Markdown file.
//
// A Brief holds only text that a person reading the original could see.
package brief

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"proofmill/internal/config/yamlfile"
	"proofmill/internal/text/markdown"
	"proofmill/internal/text/usertext"
)

// MaxSize is the largest brief that is read, in bytes.
const MaxSize = 256 << 10

var (
	criteriaHeading = regexp.MustCompile(`(?i)^(acceptance( criteri(a|on))?|(success )?criteria|done when|definition of done)$`)
	// unanswered is a field that was left empty in an issue form.
	unanswered = regexp.MustCompile(`(?m)^#{2,3} .*\n+_No response_(\n+|$)`)
	notSlug    = regexp.MustCompile(`[^\p{L}\p{M}\p{N}]+`)
)

// Brief is one request.
type Brief struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	// Digest identifies the title and body as they were written, hidden text included.
	Digest string `json:"digest"`
	// Path is the file that the brief was read from, if any.
	Path       string   `json:"path,omitempty"`
	Change     string   `json:"change,omitempty"`
	Pipeline   string   `json:"pipeline,omitempty"`
	BaseBranch string   `json:"base_branch,omitempty"`
	DependsOn  []string `json:"depends_on,omitempty"`
	Done       bool     `json:"done,omitempty"`
	Criteria   []string `json:"criteria,omitempty"`
	Thread     []Remark `json:"thread,omitempty"`
	// Unread counts the comments for which Thread had no room.
	Unread int `json:"unread,omitempty"`
	// Linked are the other issues of the repository that the brief refers to.
	Linked []Linked `json:"linked,omitempty"`
}

// Remark is a comment from the author or from someone with write access.
type Remark struct {
	Author string `json:"author"`
	Text   string `json:"text"`
}

// Digest identifies one text of an issue.
func Digest(title, body string) string {
	sum := sha256.Sum256([]byte(strings.TrimSpace(title) + "\x00" + strings.TrimSpace(usertext.Lines(body))))
	return hex.EncodeToString(sum[:])
}

// FromIssue makes the brief of an issue.
func FromIssue(title, body string) (Brief, error) {
	b, err := parse("the issue", usertext.Lines(body))
	b.Title, b.Digest = strings.TrimSpace(markdown.Printable(title)), Digest(title, body)
	return b, err
}

// Read reads a brief from a Markdown file.
func Read(path string) (Brief, error) {
	data, err := usertext.Read(path, MaxSize)
	if err != nil {
		return Brief{}, err
	}
	text, err := usertext.Decode(data)
	if err != nil {
		return Brief{}, fmt.Errorf("%s: %w", path, err)
	}
	b, err := parse(path, text)
	if err != nil {
		return Brief{}, err
	}
	if b.Body == "" && b.Title == "" {
		return Brief{}, yamlfile.Problem{File: path, Line: 1, Cause: "the brief is empty", Remedy: "describe the change that you want"}
	}
	firstLine, _, _ := strings.Cut(b.Body, "\n")
	b.Title = usertext.Clip(cmp.Or(b.Title, markdown.Title(b.Body), strings.TrimSpace(firstLine)), 200)
	b.Change = cmp.Or(b.Change, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	b.Digest = Digest("", text)
	b.Path, err = filepath.Abs(path)
	return b, err
}

func parse(name, text string) (Brief, error) {
	b, body, err := splitFrontMatter(name, text)
	b.Body = strings.TrimSpace(unanswered.ReplaceAllString(markdown.Visible(body), ""))
	b.Criteria = markdown.Items(b.Body, criteriaHeading)
	return b, err
}

// Slug reduces a name to lower-case words joined by hyphens.
func Slug(name string) string {
	return strings.Trim(notSlug.ReplaceAllString(norm.NFC.String(strings.ToLower(name)), "-"), "-")
}
