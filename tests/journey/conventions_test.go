//go:build integration

package journey_test

import (
	"os/exec"
	"strings"

	"proofmill/forge"
	"proofmill/internal/testkit/gitea"
	"proofmill/internal/testkit/standin"
	"proofmill/internal/testkit/testenv"
)

var pythonTeam = standin.Files{
	".proofmill/config.yml": "commit: {sign_off: true}\n",
	".gitignore":            "__pycache__/\n.*_cache/\n.venv/\n*.egg-info/\n",
	"pyproject.toml": `[tool.ruff.lint]
select = ["E", "F", "I"]

[tool.ruff.format]
quote-style = "double"

[tool.mypy]
strict = true
files = ["pager.py"]

[tool.pytest.ini_options]
pythonpath = ["."]
`,
	"pager.py":               "def pages(last: int) -> list[int]:\n    return list(range(1, last))\n",
	"tests/test_pager.py":    "from pager import pages\n\n\ndef test_starts_at_one() -> None:\n    assert pages(3)[0] == 1\n",
	"changelog.d/0.added.md": "Add the pager.\n",
	"CONTRIBUTING.md":        "Sign off every commit, and add a file to changelog.d.\n",
	".gitea/pull_request_template.md": "## Summary\r\n<!-- What and why? -->\r\n\r\nFixes #(issue)\r\n\r\n## Rollout\r\n\r\n## Checklist\r\n" +
		"- [ ] Tests pass\r\n- [ ] I ran `ruff` and `mypy`\r\n- [ ] I added a changelog fragment\r\n- [ ] My commits are signed off\r\n- [ ] I tried it by hand\r\n",
}

// carelessBuilder forgets the fragment, then the types, and never formats. Each time it mends only what it is told.
const carelessBuilder = `printf 'def pages(last):\n  return list(range(1,last+1))\n' >pager.py
[ "$PROOFMILL_ATTEMPT" = 1 ] || echo 'Link to the last page.' >changelog.d/1.fixed.md
! grep -q no-untyped-def "$record" || sed -i 's/(last):/(last: int) -> list[int]:/' pager.py`

var onlyOnGitea = []scenario{
	{name: "a Python team's conventions are all met on the first push", empty: true, play: func(w *world) {
		ruff, mypy := testenv.Need(w.T, "ruff"), testenv.Need(w.T, "mypy")
		w.startHistory(pythonTeam, "feat: add the pager")
		w.agent.Play("planner", "", `{"summary": "Include the last page", "kind": "bug", "cause": "The range stops one short.", "steps": ["Add one"],
"risks": ["A caller may add one already."], "writes": ["pager.py", "tests/**"], "criteria": [{"id": "C1", "text": "The last page is listed", "priority": "must"}]}`)
		w.agent.Play("tester", `printf 'from pager import pages\ndef test_last() -> None:\n  assert pages(3)==[1,2,3]\n' >tests/test_last.py`,
			`{"summary": "Test the end", "criteria": [{"id": "C1", "tests": ["test_last"]}]}`)
		w.agent.Play("builder", carelessBuilder, `{"summary": "Let the range reach last.\n\nCo-authored-by: Rosa <rosa@example.com>",
"notes": ["Zero still gives no page."], "sections": [{"heading": "Rollout", "text": "Nothing to migrate."}]}`)
		w.ask("The last page is missing.")
		w.holds(w.plan(w.issue, 1).Body, "`changelog.d/*`", "ruff", "mypy")
		w.approve()
		pull := w.opened()
		w.equal("the summary check", w.judged(pull.Head).Conclusion, forge.Success)
		w.holds(w.called("builder", 1).Prompt, "Sign off every commit", "issue #1", "0.added.md", "Conventional Commit", "`Rollout`")

		clone := w.clone(pull.Branch)
		w.equal("the title", pull.Title, "fix: include the last page")
		w.equal("the commits", w.git(clone, "log", "--format=%s", "origin/main..HEAD"), pull.Title)
		w.holds(w.git(clone, "log", "-1", "--format=%(trailers:only)"),
			w.git(clone, "log", "-1", "--format=Signed-off-by: %an <%ae>"), "Co-authored-by: Rosa <rosa@example.com>")
		w.equal("the paths", w.git(clone, "diff", "--name-only", "origin/main"), "changelog.d/1.fixed.md\npager.py\ntests/test_last.py")
		for _, args := range [][]string{{ruff, "check"}, {ruff, "format", "--check"}, {mypy}} {
			check := exec.Command(args[0], args[1:]...)
			check.Dir = clone.Dir
			if out, err := check.CombinedOutput(); err != nil {
				w.Errorf("%s: %v\n%s", args, err, out)
			}
		}
		w.holds(pull.Body, "## Summary\n\nFixes #1", "The range stops one short.", "Let the range reach last.", "A caller may add one already.",
			"Zero still gives no page.", "A model's words", "## Rollout\n\nNothing to migrate.", "- [ ] I tried it by hand")
		w.equal("ticked boxes", strings.Count(pull.Body, "- [x]"), 4)
		w.lacks(pull.Body, "What and why?")
	}},
	failedJob("a private repository's, from its deliveries", false),
	failedJob("a public repository's, by polling", true),
}

func failedJob(whose string, polls bool) scenario {
	files := standin.Files{".gitea/workflows/ci.yml": gitea.Workflow}
	return scenario{name: "the builder gets the log of a failed job: " + whose, files: files, polls: polls, play: func(w *world) {
		w.published()
		repo := w.repo.(*gitea.Repo)
		if !polls {
			repo.MakePrivate()
		}
		repo.FailJob("make lint\nsrc/greeting:1: the line is too short")
		w.holds(w.called("builder", 2).Prompt, "CI / lint", "the line is too short")
	}}
}

// startHistory gives an empty repository its first commit, with a message of the team's own.
func (w *world) startHistory(files standin.Files, message string) {
	w.push("main", files)
	clone := w.clone("main")
	clone.As = writer
	w.git(clone, "commit", "-q", "--amend", "-s", "-m", message)
	w.git(clone, "push", "-q", "--force", "origin", "main")
}
