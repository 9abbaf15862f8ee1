package command_test

import (
	"fmt"
	"strings"
	"testing"

	"proofmill/internal/workflow/command"
)

const bot = command.Bot("mill.wright[bot]")

func parsed(body string) string {
	var found []string
	for _, c := range bot.Parse(body) {
		text := string(c.Name)
		if c.Plan > 0 {
			text += fmt.Sprint(" ", c.Plan)
		}
		if c.Text != "" && c.Name != command.NearMiss {
			text += " " + c.Text
		}
		if c.InMarkup {
			text += " of " + c.Text
		}
		found = append(found, text)
	}
	return strings.Join(found, "; ")
}

func TestACommandCountsOnlyOnAVisibleLineOfItsOwn(t *testing.T) {
	for body, want := range map[string]string{
		"/approve":                                       "approve",
		"\ufeff  /APPROVE  \r\n\r\nThanks!":              "approve",
		"Looks right.\n/approve 2\n\n-- \nA signature":   "approve 2",
		"/approve\r\n--\r\nA signature":                  "approve",
		"/Proofmill Approve":                             "approve",
		"/proofmill passive\n/approve":                   "passive; approve",
		"/proofmill revise Use a map.\nAnd sort it.":     "revise Use a map.\nAnd sort it.",
		"/proofmill revise\nShorter.\n\n-- \nSignature":  "revise Shorter.",
		"/proofmill retry <!-- hidden -->":               "retry",
		"/proofmill revise Less.\n\nGet Outlook for iOS": "revise Less.",
		"- `/proofmill retry` goes on":                   "near-miss of /proofmill retry",
		"Fine.\r\n\r\n1. **/Approve 2**":                 "near-miss of /Approve 2",
		"- `/usr/bin` is missing":                        "",
		"/aprove":                                        "near-miss",
		"/approve please":                                "near-miss",
		"/proofmill revise":                              "revise",
		"> /approve":                                     "",
		"> Comment\n/approve":                            "",
		"```\n/approve\n```":                             "near-miss of /approve",
		"    /approve":                                   "near-miss of /approve",
		"`/approve`":                                     "near-miss of /approve",
		"`code\n/approve\n`":                             "",
		"| a |\n|---|\n| /approve |":                     "",
		"a | b\n--|--\n/approve":                         "",
		"<!--\n/approve\n-->":                            "",
		"Text <!--\n/approve\n-->":                       "",
		"I would /approve this":                          "",
		"@Mill.Wright: retry with a map":                 "retry with a map",
		"@mill.wright[bot] sign-off":                     "sign-off",
		"@mill.wright check this, please":                "",
		"@mill retry it\n/approve":                       "approve",
		"> @mill.wright abort":                           "",
		"- /approve":                                     "near-miss of /approve",
	} {
		if got := parsed(body); got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestAQuestionIsInTheCommentersOwnWords(t *testing.T) {
	for body, want := range map[string]bool{
		"Why a map?\r\nIt seems slow.": true, "なぜですか？": true, "@mill.wright is it safe?": true, "@proofmill, why?": true, "@proofmill-fan why?": false,
		"> Step 1\n\nIs that needed?": true,
		"@olive what do you think?":   false, "> Why?\n\nBecause.": false, "Use `a?.b ?? c`.": false, "See https://example.com/?": false,
		"Fine.<!-- why? -->": false,
	} {
		if got := bot.IsQuestion(body); got != want {
			t.Errorf("%q: got %t", body, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"/approve", "/proofmill revise İ x", "/proofmİll retry", "a\r/approve", "- `/proofmill retry`"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		bot.Parse(body)
		bot.IsQuestion(body)
		quoted := "> " + strings.NewReplacer("\r", "\n> ", "\n", "\n> ").Replace(body)
		if got := parsed(quoted); got != "" {
			t.Errorf("quoted, %q still gives %q", body, got)
		}
	})
}
