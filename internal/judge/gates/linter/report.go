package linter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/lang/lint"
	"proofmill/internal/workspace"
)

// report words one gate's comparisons.
func report(compared []comparison) judge.Result {
	r := judge.Result{AllPlaced: true}
	var commands []string
	// advises is set while every linter is one that the project neither runs nor passes.
	advises, redefined := true, ""
	inherited, leftOut := 0, "The change touches nothing that it checks."
	for _, c := range compared {
		if c.leftOut() {
			leftOut = "`" + c.Typed() + "` cannot run on the base: " + c.before.Trouble + "."
			continue
		}
		restOn(&r, "the linter on the base", c.before.Execution)
		restOn(&r, "the linter on the change", c.now.Execution)
		if c.redefined {
			redefined, commands, advises = "The change removes or alters `"+c.Typed()+"`, which would not pass it as the base has it.", append(commands, "`"+c.Typed()+"`"), false
			addFindings(&r, judge.Warning, c.added, "")
			continue
		}
		addFindings(&r, judge.Failure, c.added, seeIt(c))
		if c.Configured {
			return concludeConfigured(r, c)
		}
		advises = advises && c.NeverRun && countErrors(c.before.Findings) > 0
		commands = append(commands, "`"+c.Typed()+"`")
		inherited += countErrors(c.now.Findings) - countErrors(c.added)
		if c.now.Trouble != "" {
			r.AllPlaced = false
			r.Add(judge.Failure, judge.Place{}, "It runs on the base, but on the change "+c.now.Trouble+"."+seeIt(c)+"\n"+c.now.Output)
		}
	}
	if len(commands) == 0 {
		return judge.LeftOut(leftOut)
	}
	r.Advisory = advises
	typed := strings.Join(slices.Compact(commands), ", ")
	passed := typed + " finds nothing new."
	if r.Inherited = inherited > 0; r.Inherited {
		passed = fmt.Sprintf("%s finds nothing new, beside %s that the base has too.", typed, judge.Plural(inherited, "finding"))
	}
	return r.Conclude(passed, typed+" finds what it does not on the base.").Unless(redefined)
}

// concludeConfigured passes a command only if it exits with 0, since the repository asked for that.
func concludeConfigured(r judge.Result, c comparison) judge.Result {
	typed, now := "`"+c.Command+"`", c.now
	switch {
	case now.ExitCode == 0:
		addFindings(&r, judge.Warning, now.Findings, "")
		return r.Conclude(typed+" passed.", "")
	case now.CannotStart() && c.before.CannotStart():
		r.Add(judge.Warning, judge.Place{}, now.Output)
		return r.Unless(typed + " cannot run on the base either.")
	case len(now.Findings) > 0 && len(c.added) == 0 && now.Stopped == "":
		r.Inherited = true
		addFindings(&r, judge.Notice, now.Findings, "")
		return r.Unless("It fails, but only with what it also reports on the base.")
	}
	r.AllPlaced = len(c.added) > 0 && now.Stopped == ""
	how := cmp.Or(now.Trouble, fmt.Sprint("it exited with status ", now.ExitCode))
	r.Add(judge.Failure, judge.Place{}, strings.ToUpper(how[:1])+how[1:]+"."+seeIt(c)+"\n"+now.Output)
	if now.Stopped != "" {
		return r.Conclude("", typed+" did not finish: "+now.Stopped+".")
	}
	return r.Conclude("", typed+" failed.")
}

// seeIt is the sentence that tells how to reproduce what a linter says.
func seeIt(c comparison) string { return " To see it, run `" + c.Typed() + "`." }

// addFindings lowers the severity of what the tool itself only warns of. Any other finding ends with a sentence.
func addFindings(r *judge.Result, severity judge.Severity, findings []lint.Finding, sentence string) {
	for _, f := range findings {
		at := judge.Place{Path: f.Path, Line: f.Line}
		if f.Warning {
			r.Add(judge.Warning, at, f.Message)
		} else {
			r.Add(severity, at, strings.TrimSpace(f.Message+"\n"+strings.TrimSpace(sentence)))
		}
	}
}

func restOn(r *judge.Result, purpose string, execution workspace.Execution) {
	if execution.Log != "" {
		execution.Purpose = purpose
		r.Commands = append(r.Commands, execution)
	}
}
