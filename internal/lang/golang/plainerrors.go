package golang

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang/testresult"
	"proofmill/internal/text/usertext"
)

// plainErrors gathers the compiler's errors, which Go before 1.24 prints outside its JSON.
type plainErrors struct {
	heading   string
	byPackage map[string]string
	// all explains a package that failed for another's errors.
	all string
	// unbuilt are the packages for which older versions give no event at all.
	unbuilt []string
}

var unbuiltLine = regexp.MustCompile(`^FAIL\s+(\S+) \[(?:build|setup) failed]`)

func (p *plainErrors) line(line string) {
	line = strings.TrimRight(line, "\n") + "\n"
	if m := unbuiltLine.FindStringSubmatch(line); m != nil {
		p.unbuilt = append(p.unbuilt, m[1])
		return
	}
	if words := strings.Fields(line); len(words) > 1 && words[0] == "#" {
		p.heading = strings.TrimSuffix(strings.Trim(words[1], "[]"), "_test")
	}
	if p.heading == "" || len(p.byPackage[p.heading]) > testresult.MaxOutput {
		return
	}
	if p.byPackage == nil {
		p.byPackage = map[string]string{}
	}
	p.byPackage[p.heading] += usertext.Clip(line, testresult.MaxOutput)
	p.all = usertext.Clip(p.all+line, testresult.MaxOutput)
}

// addPlainErrors waits for the end, since errors and events come on different streams.
func (s *stream) addPlainErrors() {
	for _, name := range s.plain.unbuilt {
		if !slices.ContainsFunc(s.report.Tests, func(t testresult.Test) bool { return t.Suite == name }) {
			s.packageFailed(name, "FAIL\t"+name+" [build failed]\n")
		}
	}
	for i := range s.report.Tests {
		t := &s.report.Tests[i]
		if said := cmp.Or(s.plain.byPackage[t.Suite], s.plain.all); t.Kind == testresult.Broken && t.Message == "" && said != "" {
			t.Fail(said + t.Output)
			t.Message = ownWords(said)
		}
	}
}
