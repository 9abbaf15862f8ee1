package junit

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"proofmill/internal/lang/testresult"
)

// Problem is a failure, an error or a reason to skip.
type Problem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// Case is one test case of a report.
type Case struct {
	Name     string    `xml:"name,attr"`
	Class    string    `xml:"classname,attr"`
	File     string    `xml:"file,attr"`
	Status   string    `xml:"status,attr"`
	Result   string    `xml:"result,attr"`
	Failures []Problem `xml:"failure"`
	Errors   []Problem `xml:"error"`
	Skipped  []Problem `xml:"skipped"`
	Output   string    `xml:"system-out"`
	// These are the tries that failed before a try that passed, as Surefire and nextest write them.
	FlakyFailures []Problem `xml:"flakyFailure"`
	FlakyErrors   []Problem `xml:"flakyError"`
}

// Parse returns a report's test cases, each under its class or else its nearest suite.
// A failure of a suite's own becomes a case with no name.
func Parse(data []byte) ([]Case, error) {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.Map(printable, data)))
	decoder.Strict = false
	decoder.CharsetReader = func(label string, from io.Reader) (io.Reader, error) {
		_, err := htmlindex.Get(label)
		return from, err // names only need to be the same from run to run
	}
	var cases []Case
	suite := ""
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return cases, nil
		}
		if err != nil {
			return nil, err
		}
		start, _ := token.(xml.StartElement)
		var c Case
		switch start.Name.Local {
		case "testsuite":
			suite = attribute(start, "name")
			continue
		case "testcase":
			err = decoder.DecodeElement(&c, &start)
		case "failure", "error":
			c.Errors = make([]Problem, 1)
			err = decoder.DecodeElement(&c.Errors[0], &start)
		default:
			continue
		}
		if err != nil {
			return nil, err
		}
		c.Class = cmp.Or(c.Class, suite)
		cases = append(cases, c)
	}
}

// printable drops what runners copy into reports and XML does not allow, such as colour codes.
func printable(r rune) rune {
	if r < ' ' && r != '\n' && r != '\t' || r == 0xFEFF || r == 0xFFFE || r == 0xFFFF {
		return -1
	}
	return r
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// The words that reports use for how a case ended. Any other word is not taken for a pass.
var (
	passedWords = []string{"", "passed", "pass", "success", "successful", "succeeded", "ok", "run", "completed"}
	failedWords = []string{"failed", "fail", "failure", "error", "errored", "broken", "timeout", "timedout", "aborted", "crashed"}
)

func (c Case) status() testresult.Status {
	words := []string{strings.ToLower(strings.TrimSpace(c.Status)), strings.ToLower(strings.TrimSpace(c.Result))}
	failed := slices.ContainsFunc(words, func(word string) bool { return slices.Contains(failedWords, word) })
	unknown := slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(passedWords, word) })
	switch {
	case failed || len(c.Failures)+len(c.Errors) > 0:
		return testresult.Failed
	case unknown || len(c.Skipped) > 0:
		return testresult.Skipped
	}
	return testresult.Passed
}

// Test returns the case as a result.
func (c Case) Test() testresult.Test {
	t := testresult.Test{Suite: c.Class, Path: []string{c.Name}, File: c.File, Status: c.status()}
	if function := testresult.WithoutParameters(c.Name); function != c.Name {
		t.Origin = function
	}
	if t.Status != testresult.Failed {
		t.Flaky = len(c.FlakyFailures)+len(c.FlakyErrors) > 0
		return t
	}
	if strings.TrimSpace(c.Name) == "" {
		t = testresult.FailureOutside(c.Class, c.File, "")
	}
	problems := slices.Concat(c.Failures, c.Errors)
	var texts []string
	for _, problem := range problems {
		text := strings.TrimSpace(problem.Text)
		if !strings.Contains(text, problem.Message) {
			text = problem.Message + "\n" + text
		}
		texts = append(texts, text)
	}
	t.Fail(testresult.Excerpt(strings.Join(texts, "\n"), testresult.MaxOutput))
	if len(problems) > 0 {
		t.Cause = cmp.Or(testresult.CauseOf(problems[0].Type), testresult.CauseOf(problems[0].Message), t.Cause)
	}
	return t
}
