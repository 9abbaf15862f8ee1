package markdown

import (
	"bytes"
	"fmt"
	"html"
	"regexp"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	htmlrenderer "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// headingsBelow is how many levels of headings the page around the text uses.
const headingsBelow = 2

var (
	webAddress = regexp.MustCompile(`(?i)^https?://`)
	forPage    = goldmark.New(
		// A content security policy stops the style attribute, by which cells are otherwise aligned.
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), extension.Strikethrough, extension.TaskList),
		goldmark.WithRendererOptions(htmlrenderer.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(guarded{}, 0))),
	)
)

// HTML draws a stranger's Markdown for a page. Its own HTML shows as text, an image becomes a link, and only web addresses are linked.
func HTML(body string) string {
	var out bytes.Buffer
	_ = forPage.Convert([]byte(Visible(body)), &out) // a buffer takes it
	return out.String()
}

// guarded draws the nodes that could reach beyond the text.
type guarded struct{}

func (guarded) RegisterFuncs(kinds renderer.NodeRendererFuncRegisterer) {
	for kind, draw := range map[ast.NodeKind]func(ast.Node, []byte) (opening, closing string){
		ast.KindHeading: drawHeading, ast.KindHTMLBlock: drawHTMLBlock, ast.KindRawHTML: drawRawHTML,
		ast.KindLink: drawLink, ast.KindImage: drawImage, ast.KindAutoLink: drawAutoLink,
	} {
		kinds.Register(kind, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
			text, closing := draw(node, source)
			if !entering {
				text = closing
			}
			_, err := w.WriteString(text)
			return ast.WalkContinue, err
		})
	}
}

func drawHeading(node ast.Node, _ []byte) (opening, closing string) {
	level := min(node.(*ast.Heading).Level+headingsBelow, 6)
	return fmt.Sprintf("<h%d>", level), fmt.Sprintf("</h%d>\n", level)
}

func drawHTMLBlock(node ast.Node, source []byte) (opening, closing string) {
	text := string(node.Lines().Value(source))
	if block := node.(*ast.HTMLBlock); block.HasClosure() {
		text += string(block.ClosureLine.Value(source))
	}
	return "<pre>" + html.EscapeString(text), "</pre>\n"
}

func drawRawHTML(node ast.Node, source []byte) (opening, closing string) {
	return html.EscapeString(string(node.(*ast.RawHTML).Segments.Value(source))), ""
}

func drawLink(node ast.Node, _ []byte) (opening, closing string) {
	return linkTo(node.(*ast.Link).Destination)
}

func drawImage(node ast.Node, _ []byte) (opening, closing string) {
	if node.Parent().Kind() != ast.KindLink {
		opening, closing = linkTo(node.(*ast.Image).Destination)
	}
	return opening + "Image: ", closing
}

func drawAutoLink(node ast.Node, source []byte) (opening, closing string) {
	address := node.(*ast.AutoLink).URL(source)
	if !webAddress.Match(address) {
		return html.EscapeString(string(address)), ""
	}
	opening, closing = linkTo(address)
	return opening + html.EscapeString(string(address)), closing
}

// linkTo spells out any other address, which on this page would lead somewhere else than on the forge.
func linkTo(address []byte) (opening, closing string) {
	if !webAddress.Match(address) {
		return "", " (" + html.EscapeString(string(address)) + ")"
	}
	return `<a rel="nofollow noreferrer" href="` + html.EscapeString(string(util.URLEscape(address, true))) + `">`, "</a>"
}
