package githubsim

import (
	"net/http"
	"sync"

	"github.com/gorilla/mux"

	"proofmill/internal/testkit/githubsim/openapi"
)

// route is an operation, spelled as in GitHub's description.
type route struct {
	method, path string
	// needs is asApp or a permission, which a GET needs to read and anything else to write.
	needs  string
	handle func(*request) answer
}

const (
	asApp = "app"
	// byHandler is a call that is not the App's, whose handler says who may make it.
	byHandler = "handler"
	repoPath  = "/repos/{owner}/{repo}"

	get, post, patch, remove = http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete
)

var routes = []route{
	{get, "/app", asApp, func(q *request) answer { return ok(q.sim.appJSON(slug)) }},
	{get, "/app/installations", asApp, listInstallations},
	{post, "/app/installations/{installation_id}/access_tokens", asApp, taking(mintToken)},
	{post, "/app-manifests/{code}/conversions", byHandler, convertManifest},
	{get, "/user", byHandler, getPerson},
	{get, "/installation/repositories", "metadata", listRepos},
	{get, "/users/{username}", "metadata", getUser},

	{get, repoPath, "metadata", func(q *request) answer { return ok(q.repo.json()) }},
	{get, repoPath + "/collaborators/{username}/permission", "metadata", getPermission},
	{get, repoPath + "/rules/branches/{branch}", "metadata", listRules},
	{get, repoPath + "/labels", "issues", func(q *request) answer { return ok(page(q, q.repo.labels, within(q.repo, labelJSON))) }},
	{get, repoPath + "/labels/{name}", "issues", getLabel},
	{post, repoPath + "/labels", "issues", taking(createLabel)},

	{get, repoPath + "/issues", "issues", listIssues},
	{get, repoPath + "/issues/comments", "issues", listComments},
	{patch, repoPath + "/issues/comments/{comment_id}", "issues", taking(editComment)},
	{remove, repoPath + "/issues/comments/{comment_id}", "issues", deleteComment},
	{post, repoPath + "/issues/comments/{comment_id}/reactions", "issues", react},
	{get, repoPath + "/issues/{issue_number}", "issues", func(q *request) answer { return ok(issueJSON(q.repo, q.issue)) }},
	{patch, repoPath + "/issues/{issue_number}", "issues", taking(editIssue)},
	{get, repoPath + "/issues/{issue_number}/comments", "issues", listComments},
	{post, repoPath + "/issues/{issue_number}/comments", "issues", taking(createComment)},
	{post, repoPath + "/issues/{issue_number}/labels", "issues", taking(addLabels)},
	{get, repoPath + "/issues/{issue_number}/events", "issues", func(q *request) answer { return ok(page(q, q.issue.labellings, same)) }},
	{get, repoPath + "/issues/{issue_number}/timeline", "issues", listTimeline},
	{get, repoPath + "/issues/{issue_number}/dependencies/blocked_by", "issues", listBlockers},

	{get, repoPath + "/pulls", "pull_requests", listPulls},
	{post, repoPath + "/pulls", "pull_requests", taking(createPull)},
	{get, repoPath + "/pulls/{pull_number}", "pull_requests", getPull},
	{patch, repoPath + "/pulls/{pull_number}", "pull_requests", taking(editPull)},
	{get, repoPath + "/pulls/{pull_number}/reviews", "pull_requests", func(q *request) answer { return ok(page(q, q.issue.pull.reviews, same)) }},
	{get, repoPath + "/pulls/{pull_number}/comments", "pull_requests", func(q *request) answer { return ok(page(q, q.issue.pull.remarks, same)) }},
	{post, repoPath + "/pulls/{pull_number}/comments/{comment_id}/replies", "pull_requests", taking(createReply)},
	{post, repoPath + "/pulls/{pull_number}/requested_reviewers", "pull_requests", taking(requestReviewers)},

	{post, repoPath + "/check-runs", "checks", taking(createCheck)},
	{patch, repoPath + "/check-runs/{check_run_id}", "checks", taking(updateCheck)},
	{get, repoPath + "/commits/{ref}/check-runs", "checks", listChecks},
	{get, repoPath + "/commits/{ref}/status", "statuses", combinedStatus},
	{get, repoPath + "/actions/jobs/{job_id}/logs", "actions", jobLog},

	{get, repoPath + "/contents/{path}", "contents", getContents},
	{post, repoPath + "/git/blobs", "contents", taking(createBlob)},
	{get, repoPath + "/git/trees/{tree_sha}", "contents", getTree},
	{post, repoPath + "/git/trees", "contents", taking(createTree)},
	{post, repoPath + "/git/commits", "contents", taking(createCommit)},
	{get, repoPath + "/git/ref/{ref}", "contents", getRef},
	{get, repoPath + "/git/matching-refs/{ref}", "contents", matchingRefs},
	{get, repoPath + "/compare/{basehead}", "contents", compare},
	{post, repoPath + "/git/refs", "contents", taking(createRef)},
	{patch, repoPath + "/git/refs/{ref}", "contents", taking(updateRef)},
	{get, repoPath + "/releases/tags/{tag}", "contents", getRelease},
	{post, repoPath + "/releases", "contents", taking(createRelease)},
}

var describe = sync.OnceValues(func() (*openapi.Description, error) {
	var paths []string
	for _, route := range routes {
		paths = append(paths, route.path)
	}
	return openapi.Load(paths)
})

// exchange is a request to the route, as the description sees it.
func (r route) exchange(q *request, status int, body []byte) openapi.Exchange {
	params := map[string]string{"owner": "by-id", "repo": "by-id"}
	for name := range mux.Vars(q.Request) {
		params[name] = q.text(name)
	}
	return openapi.Exchange{Path: r.path, Params: params, Request: q.Request, RequestBody: q.body, Status: status, Header: q.header, Body: body}
}
