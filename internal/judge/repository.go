package judge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/sandbox"
	"proofmill/internal/text/usertext"
)

const onlyInherited = "It fails, but only with what it also reports on the base."

// ownGate is one of the commands in the repository's config.
func ownGate(name string, config config.Gate) definition {
	return definition{name: name, stage: checking, advisory: config.Advisory, own: true, judge: func(t *trial, ctx context.Context) Result {
		return t.own(ctx, config)
	}}
}

// checked is what a gate's command said of one tree.
type checked struct {
	testrun.Outcome
	findings []Finding
}

// cannotRun is true of the exit statuses by which sh says that a program is missing.
func (c checked) cannotRun() bool { return c.ExitCode == 126 || c.ExitCode == 127 }

func (t *trial) own(ctx context.Context, config config.Gate) Result {
	var r Result
	now := t.check(ctx, config, t.runnerSettings(ctx).judged, &r)
	if now.ExitCode == 0 {
		for _, f := range now.findings {
			r.add(Warning, place{f.Path, f.Line}, f.Message)
		}
		return r.conclude("`"+config.Run+"` passed.", "")
	}
	before := t.check(ctx, config, t.Base, &r)
	if now.cannotRun() && before.cannotRun() {
		r.add(Warning, place{}, now.Output)
		return r.unless("`" + config.Run + "` cannot run on the base either.")
	}
	inherited := map[[2]string]int{}
	for _, f := range before.findings {
		inherited[[2]string{f.Path, f.Message}]++
	}
	for _, f := range now.findings {
		key := [2]string{f.Path, f.Message}
		if inherited[key]--; inherited[key] >= 0 && before.ExitCode == now.ExitCode {
			r.add(Notice, place{f.Path, f.Line}, f.Message)
		} else {
			r.add(Failure, place{f.Path, f.Line}, f.Message)
		}
	}
	if len(now.findings) > 0 && r.count(Failure) == 0 {
		return r.unless(onlyInherited)
	}
	r.add(Failure, place{}, fmt.Sprintf("It exited with status %d. %s\n%s", now.ExitCode, now.Stopped(), usertext.Tail(now.Output, maxMessage-200)))
	return r.conclude("", "`"+config.Run+"` failed.")
}

func (t *trial) check(ctx context.Context, config config.Gate, rev string, r *Result) checked {
	purpose := "the check on the change"
	if rev == t.Base {
		purpose = "the check on the base"
	}
	rig := t.rig(purpose, rev)
	// An earlier check may have fixed or formatted what this one looks at.
	t.note(rig.Reset(ctx))
	ws, err := rig.Workspace(ctx)
	if _, failed := errors.AsType[*testrun.SetupError](err); !failed && !t.note(err) || !t.note(ws.Remove(config.SARIF)) {
		return checked{}
	}
	outcome, execution, err := rig.Shell(ctx, purpose, testrun.Script{Run: config.Run, Timeout: config.Timeout})
	t.note(err)
	r.Commands = append(r.Commands, execution)
	findings := readSARIF([]byte(outcome.Log()))
	for _, name := range ws.Glob(config.SARIF) {
		data, _ := ws.ReadFile(name) // the exit status decides; a report only adds detail
		findings = append(findings, readSARIF(data)...)
	}
	if len(findings) == 0 {
		findings = readFileLines(outcome.Log())
	}
	result, files := checked{Outcome: outcome}, t.files(ctx, rev)
	for _, f := range findings {
		if f.Path = path.Clean(strings.TrimPrefix(f.Path, ws.Box.Inside(sandbox.Checkout)+"/")); files[f.Path].Blob != "" {
			result.findings = append(result.findings, f)
		}
	}
	return result
}

// sarifLog is the little of SARIF that an annotation needs.
type sarifLog struct {
	Runs []struct {
		Results []struct {
			RuleID    string
			Message   struct{ Text string }
			Locations []struct {
				PhysicalLocation struct {
					ArtifactLocation struct{ URI string }
					Region           struct{ StartLine int }
				}
			}
		}
	}
}

func readSARIF(data []byte) []Finding {
	var log sarifLog
	if json.Unmarshal(data, &log) != nil {
		return nil
	}
	var findings []Finding
	for _, run := range log.Runs {
		for _, result := range run.Results {
			if len(result.Locations) == 0 {
				continue
			}
			at := result.Locations[0].PhysicalLocation
			if uri, err := url.Parse(at.ArtifactLocation.URI); err == nil {
				message := strings.TrimPrefix(result.RuleID+": "+result.Message.Text, ": ")
				findings = append(findings, Finding{Path: uri.Path, Line: max(0, at.Region.StartLine), Message: message})
			}
		}
	}
	return findings
}

// fileLine matches "path:12:3: message" and TypeScript's "path(12,3): message".
var fileLine = regexp.MustCompile(`(?m)^(?:vet: |[ \t]*)([^\s:(][^:(\n]*)(?::(\d{1,9})(?::\d+)?(?::| -)?|\((\d{1,9}),\d+\):)[ \t]*(.*)$`)

func readFileLines(output string) []Finding {
	var findings []Finding
	for _, m := range fileLine.FindAllStringSubmatch(output, -1) {
		line, _ := strconv.Atoi(m[2] + m[3]) // digits
		findings = append(findings, Finding{Path: m[1], Line: line, Message: strings.TrimSpace(m[4])})
	}
	return findings
}
