package junit

import (
	"bytes"
	"fmt"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/tap"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// maxSearched bounds the files that are read to find where tests are written.
const maxSearched = 500

// printed follows the TAP that a script prints.
type printed struct {
	chain  *shell.Chain
	stream tap.Stream
	// step counts the commands that have ended.
	step int
	// failedIn holds the steps that printed a failure.
	failedIn map[int]bool
}

func (p *printed) watch(line []byte) []byte {
	kept := p.chain.Watch(line)
	if kept == nil {
		p.step++
		return nil
	}
	p.stream.Line(string(line))
	if bytes.HasPrefix(line, []byte("not ok")) {
		p.failedIn[p.step] = true
	}
	return kept
}

// report is empty unless the output held a plan.
func (p *printed) report(site testcmd.Site) testresult.Report {
	if !p.stream.HasPlan() || len(p.stream.Points()) == 0 {
		return testresult.Report{}
	}
	return fromTAP(&p.stream, site)
}

func readTAPFiles(glob string, site testcmd.Site) (report testresult.Report, err error) {
	for _, name := range site.Glob(glob) {
		data, err := site.Read(name)
		if err != nil {
			return report, err
		}
		report.Add(fromTAP(tap.Parse(string(data)), site))
	}
	if len(report.Tests) == 0 {
		return testresult.Report{}, fmt.Errorf("the run wrote no report at %s that names a test", glob)
	}
	return report, nil
}

// fromTAP gives each test the one test file that holds its name, since the protocol names no file.
func fromTAP(stream *tap.Stream, site testcmd.Site) testresult.Report {
	report := testresult.Report{Tests: tap.Tests(stream.Points(), testresult.Test{Suite: site.Dir}), Incomplete: stream.Incomplete()}
	texts := map[string]string{}
	for _, file := range site.Files {
		if len(texts) < maxSearched && lang.IsCode(file) && mayHoldTests(file) {
			data, _ := site.Read(file) // a file that cannot be read holds no name
			texts[file] = string(data)
		}
	}
	for i := range report.Tests {
		t := &report.Tests[i]
		t.File = onlyHolder(texts, t.Path[len(t.Path)-1])
	}
	return report
}

func onlyHolder(texts map[string]string, name string) (holder string) {
	for file, text := range texts {
		if !strings.Contains(text, name) {
			continue
		}
		if holder != "" {
			return ""
		}
		holder = file
	}
	return holder
}
