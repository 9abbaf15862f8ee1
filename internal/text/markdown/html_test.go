package markdown_test

import (
	"strings"
	"testing"

	"proofmill/internal/text/markdown"
)

func TestAnIssueIsDrawnWholeAndStaysText(t *testing.T) {
	const link = `<a rel="nofollow noreferrer" href="https://x.example/`
	for body, want := range map[string]string{
		"# Steps":                           "<h3>Steps</h3>",
		"```go\na < `b`\n```":               "<pre><code class=\"language-go\">a &lt; `b`\n</code></pre>",
		"| a |\n|--:|\n| 1 |":               "<table>\n<thead>\n<tr>\n<th align=\"right\">a</th>\n</tr>\n</thead>\n<tbody>\n<tr>\n<td align=\"right\">1</td>\n</tr>\n</tbody>\n</table>",
		"A List<T><!-- hidden -->\nbreaks":  "<p>A List&lt;T&gt;<br>\nbreaks</p>",
		"<script>\nrun()\n</script>":        "<pre>&lt;script&gt;\nrun()\n&lt;/script&gt;</pre>",
		"[a](javascript:run) [b](/signout)": "<p>a (javascript:run) b (/signout)</p>",
		"<javascript:run>":                  "<p>javascript:run</p>",
		`![shot](https://x.example/"a)`:     "<p>" + link + `%22a">Image: shot</a></p>`,
		"<https://x.example/>":              "<p>" + link + `">https://x.example/</a></p>`,
	} {
		if got := strings.TrimSpace(markdown.HTML(body)); got != want {
			t.Errorf("%q is drawn as %q, want %q", body, got, want)
		}
	}
}
