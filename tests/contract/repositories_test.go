package contract_test

import (
	"fmt"
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/testkit/standin"
)

var ofRepositories = []clause{
	{"a repository is found by its id, whatever it is called", func(b bench) {
		listed := must(b.adapter.Repositories(b.Context()))
		b.equal("the repositories", len(listed), 1)
		b.equal("the id", listed[0].ID, b.repo.ID)
		name := fmt.Sprint(owner, "/renamed-", b.repo.ID)
		b.people.Rename(name)
		now := must(b.adapter.Repository(b.Context(), b.repo))
		b.equal("the name", now.Name, name)
		b.equal("the default branch", now.DefaultBranch, "main")
	}},
	{"write access is as it stands now", func(b bench) {
		canWrite := func(login string) bool {
			author := must(b.adapter.Issue(b.Context(), b.at(b.people.OpenIssue(login, "Mine", "")))).Author
			return must(b.adapter.CanWrite(b.Context(), b.repo, author))
		}
		b.equal("the owner, a writer and a reader", []bool{canWrite(owner), canWrite(writer), canWrite(reader)}, []bool{true, true, false})
		b.people.Grant(writer, "read")
		b.equal("a former writer", canWrite(writer), false)
	}},
	{"the owner is an admin, and a writer is not", func(b bench) {
		isAdmin := func(login string) bool {
			author := must(b.adapter.Issue(b.Context(), b.at(b.people.OpenIssue(login, "Mine", "")))).Author
			return must(b.adapter.IsAdmin(b.Context(), b.repo, author))
		}
		b.equal("the owner, a writer and a reader", []bool{isAdmin(owner), isAdmin(writer), isAdmin(reader)}, []bool{true, false, false})
	}},
	{"the label is made once", func(b bench) {
		b.ok(b.adapter.EnsureLabel(b.Context(), b.repo))
		b.ok(b.adapter.EnsureLabel(b.Context(), b.repo))
		b.equal("the labels", slices.DeleteFunc(b.people.Labels(), func(name string) bool { return name != forge.Label }), []string{forge.Label})
	}},
	{"a branch's rules are read at its tip, by git's own id", func(b bench) {
		const branch = "release/1.x+ü"
		first := must(b.adapter.Tip(b.Context(), b.repo, "main"))
		unrelated := must(b.people.Push(writer, branch, standin.Files{"README": "A greeter.\n"}))
		stricter := must(b.people.Push(writer, branch, standin.Files{".proofmill/config.yml": "protected: ['**']\n"}))
		b.eventually("the tip has moved", func() bool { tip, _ := b.adapter.Tip(b.Context(), b.repo, branch); return tip == stricter })
		b.isGone("a missing branch", errorOf(b.adapter.Tip(b.Context(), b.repo, "release")))

		rules := func(commit string) string { return must(b.adapter.EntryID(b.Context(), b.repo, commit, ".proofmill")) }
		b.equal("the rules after another change", rules(unrelated), rules(first))
		b.equal("the rules have changed", rules(stricter) != rules(first), true)
		b.equal("a file's id", must(b.adapter.EntryID(b.Context(), b.repo, first, "greeting")), "ce013625030ba8dba906f756967f9e9ca394464a")
		b.equal("a missing folder", must(b.adapter.EntryID(b.Context(), b.repo, first, "docs")), "")
		b.equal("the config", string(must(b.adapter.File(b.Context(), b.repo, first, ".proofmill/config.yml"))), seed[".proofmill/config.yml"])
		b.isGone("a missing file", errorOf(b.adapter.File(b.Context(), b.repo, first, "README")))
	}},
	{"the bot's remote takes its pushes", func(b bench) {
		remote, identity := must(b.adapter.Remote(b.Context(), b.repo, true)), must(b.adapter.Identity(b.Context(), b.repo))
		b.equal("the identity has an address", strings.Contains(identity.Email, "@"), true)
		git := standin.Git{Dir: b.TempDir()}
		header := "http.extraHeader=Authorization: " + remote.Authorization
		must(git.Run("-c", header, "clone", "-q", remote.URL, "."))
		must(git.Run("-c", header, "push", "-q", "origin", "HEAD:refs/heads/proofmill/copy"))
		b.eventually("the branch is there", func() bool { return errorOf(b.adapter.Tip(b.Context(), b.repo, "proofmill/copy")) == nil })
	}},
	{"the latest check holds, and one that was looked for is not written twice", func(b bench) {
		head := must(b.adapter.Tip(b.Context(), b.repo, "main"))
		green := forge.CheckRun{Key: "green", Name: forge.CheckPrefix, Head: head, Conclusion: forge.Success, Title: "Clean", Summary: "All is well."}
		red := forge.CheckRun{Key: "red", Name: forge.CheckPrefix, Head: head, Conclusion: forge.Failure, Title: "Refused", Summary: "A test fails."}
		for _, check := range []forge.CheckRun{green, green, red, green, green} {
			b.ok(b.adapter.PutCheck(b.Context(), b.repo, check, true))
		}
		var conclusions []forge.Conclusion
		for _, check := range b.people.Checks(head) {
			conclusions = append(conclusions, check.Conclusion)
		}
		b.equal("what was written", conclusions, []forge.Conclusion{forge.Success, forge.Failure, forge.Success})
	}},
	{"failed jobs are the repository's, and never our own", func(b bench) {
		head := must(b.adapter.Tip(b.Context(), b.repo, "main"))
		b.ok(b.adapter.PutCheck(b.Context(), b.repo, forge.CheckRun{Key: "ours", Name: forge.CheckPrefix, Head: head, Conclusion: forge.Failure, Title: "Refused"}, false))
		b.people.FailCI(head, "build", "undefined: greet")
		jobs := must(b.adapter.FailedJobs(b.Context(), b.repo, head))
		if len(jobs) != 1 || jobs[0].Name != "build" || !strings.Contains(jobs[0].Output, "undefined: greet") {
			b.Errorf("the failed jobs are %+v", jobs)
		}
	}},
}
