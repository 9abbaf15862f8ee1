package githubsim

import (
	"encoding/base64"
	"path"
	"strings"
)

func getContents(q *request) answer {
	file, url := q.text("path"), q.repo.url()
	content, err := q.repo.git().Output("show", q.URL.Query().Get("ref")+":"+file)
	if err != nil {
		return notFound
	}
	return ok(object{
		"type": "file", "encoding": "base64", "size": len(content), "name": path.Base(file), "path": file, "sha": "", "url": url,
		"content": base64.StdEncoding.EncodeToString([]byte(content)), "_links": object{"self": url}.set(nil, "git html"),
	}.set(nil, "git_url html_url download_url"))
}

func getTree(q *request) answer {
	listed, err := q.repo.git().Run("ls-tree", "-z", q.text("tree_sha"))
	if err != nil {
		return notFound
	}
	entries := each(strings.FieldsFunc(listed, func(r rune) bool { return r == 0 }), func(line string) object {
		about, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about)
		return objectJSON(q.repo, fields[2]).with(object{"path": name, "mode": fields[0], "type": fields[1]})
	})
	return ok(objectJSON(q.repo, q.text("tree_sha")).with(object{"tree": entries, "truncated": false}))
}
