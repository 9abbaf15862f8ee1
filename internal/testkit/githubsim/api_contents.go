package githubsim

import (
	"encoding/base64"
	"path"
)

func getContents(q *request) answer {
	file, url := q.text("path"), q.repo.url()
	content, err := q.repo.git().Run("show", q.URL.Query().Get("ref")+":"+file)
	if err != nil {
		return notFound
	}
	return ok(object{
		"type": "file", "encoding": "base64", "size": len(content), "name": path.Base(file), "path": file, "sha": "", "url": url,
		"content": base64.StdEncoding.EncodeToString([]byte(content)), "_links": object{"self": url}.set(nil, "git html"),
	}.set(nil, "git_url html_url download_url"))
}
