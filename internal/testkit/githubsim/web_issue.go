package githubsim

import (
	"html/template"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/gorilla/mux"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

// conversation is an issue or a pull request, as a browser is shown it.
type conversation struct {
	Repo, Title string
	Number      int
	Posts       []posted
	Checks      []*checkRun
}

type posted struct{ Author, Body string }

var issuePage = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"markdown": asHTML}).Parse(`<!doctype html>
<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><title>{{.Title}} · Simulated GitHub</title>
<style>body { max-width: 820px; margin: 24px auto; padding: 0 12px; font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
article { margin: 16px 0; padding: 0 16px 8px; border: 1px solid #ccc; border-radius: 8px } pre { white-space: pre-wrap }
table { border-collapse: collapse } th, td { padding: 4px 8px; border: 1px solid #ddd; text-align: left }</style>
<p>Simulated GitHub: {{.Repo}}</p><h1>{{.Title}} #{{.Number}}</h1>
{{range .Posts}}<article><p><b>{{.Author}}</b></p>{{markdown .Body}}</article>{{end}}
{{with .Checks}}<h2>Checks</h2><table>{{range .}}<tr><td>{{.Conclusion}}<td>{{.Name}}<td>{{.Title}}{{end}}</table>{{end}}`))
})

// asHTML leaves out the HTML that a text holds itself.
func asHTML(markdown string) (template.HTML, error) {
	var page strings.Builder
	err := goldmark.New(goldmark.WithExtensions(extension.Table)).Convert([]byte(markdown), &page)
	return template.HTML(page.String()), err
}

func (s *Sim) showIssue(w http.ResponseWriter, r *http.Request) {
	vars := mux.Vars(r)
	number, _ := strconv.Atoi(vars["number"]) // the route holds digits
	repo := s.find(func(repo *Repo) bool { return repo.name == vars["owner"]+"/"+vars["repo"] })
	if repo == nil || number < 1 || number > len(repo.issues) || repo.issue(number).deleted {
		http.NotFound(w, r)
		return
	}
	i := repo.issue(number)
	shown := conversation{Repo: repo.name, Title: i.title, Number: number, Posts: []posted{{i.author, i.body}}}
	for _, c := range where(repo.comments, func(c *comment) bool { return c.on == i }) {
		shown.Posts = append(shown.Posts, posted{c.author, c.body})
	}
	if i.pull != nil {
		shown.Checks = where(repo.checks, func(check *checkRun) bool { return check.Head == i.pull.head })
	}
	_ = issuePage().Execute(w, shown) // the reader has gone
}
