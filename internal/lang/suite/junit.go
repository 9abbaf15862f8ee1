package suite

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"proofmill/internal/text/usertext"
)

type junitResult struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type junitCase struct {
	Name     string        `xml:"name,attr"`
	Class    string        `xml:"classname,attr"`
	File     string        `xml:"file,attr"`
	Status   string        `xml:"status,attr"`
	Failures []junitResult `xml:"failure"`
	Errors   []junitResult `xml:"error"`
	Skipped  []junitResult `xml:"skipped"`
}

// readJUnit returns a report's test cases, each under its class or else its nearest suite.
func readJUnit(data []byte) ([]junitCase, error) {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.Map(printable, data)))
	decoder.Strict, decoder.CharsetReader = false, func(label string, from io.Reader) (io.Reader, error) {
		_, err := htmlindex.Get(label)
		return from, err // names only need to be the same from run to run
	}
	var cases []junitCase
	suiteName := ""
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return cases, nil
		} else if err != nil {
			return nil, err
		}
		start, _ := token.(xml.StartElement)
		switch start.Name.Local {
		case "testsuite":
			suiteName = attribute(start, "name")
		case "testcase":
			var c junitCase
			if err := decoder.DecodeElement(&c, &start); err != nil {
				return nil, err
			}
			c.Class = cmp.Or(c.Class, suiteName)
			cases = append(cases, c)
		}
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

func (c junitCase) test() Test {
	t := Test{Suite: c.Class, Path: []string{c.Name}, File: c.File, Status: Passed}
	problems := slices.Concat(c.Failures, c.Errors)
	switch status := strings.ToLower(c.Status); {
	case len(problems) > 0:
		t.Status, t.Output = Failed, usertext.Tail(cmp.Or(strings.TrimSpace(problems[0].Text), problems[0].Message), maxOutput)
	case status == "failed" || status == "fail" || status == "error":
		t.Status = Failed
	case len(c.Skipped) > 0 || slices.Contains([]string{"disabled", "skipped", "notrun"}, status):
		t.Status = Skipped
	}
	t.Broken = len(c.Errors) > 0 && c.Errors[0].Message == "collection failure"
	return t
}
