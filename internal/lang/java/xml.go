package java

import (
	"encoding/xml"
	"io"
	"strings"
)

// element is a part of a POM or of Maven's settings. The zero value is an absent element.
type element struct {
	name, text string
	children   []element
	// start is the offset of the start tag.
	start int
	// inside is the offset of the end tag.
	inside int
	// end is the offset after the end tag.
	end int
}

// parse returns a file's outermost element. A file that does not parse holds nothing, and Maven will complain of it.
func parse(text string) element {
	const maxDepth = 100
	// Bytes of another encoding become others of the same length, so that offsets hold.
	clean := []byte(text)
	for i, r := range text {
		if r == '\uFFFD' && !strings.HasPrefix(text[i:], "\uFFFD") {
			clean[i] = '?'
		}
	}
	decoder := xml.NewDecoder(strings.NewReader(string(clean)))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, from io.Reader) (io.Reader, error) { return from, nil }
	open := []element{{}}
	for len(open[0].children) == 0 {
		before := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil || len(open) > maxDepth {
			return element{}
		}
		last := len(open) - 1
		switch token := token.(type) {
		case xml.StartElement:
			open = append(open, element{name: token.Name.Local, start: before})
		case xml.CharData:
			open[last].text += strings.TrimSpace(string(token))
		case xml.EndElement:
			open[last].inside, open[last].end = before, int(decoder.InputOffset())
			open[last-1].children = append(open[last-1].children, open[last])
			open = open[:last]
		}
	}
	return open[0].children[0]
}

// all returns the elements under a chain of names.
func (e element) all(names ...string) []element {
	if len(names) == 0 {
		return []element{e}
	}
	var found []element
	for _, child := range e.children {
		if child.name == names[0] {
			found = append(found, child.all(names[1:]...)...)
		}
	}
	return found
}

func (e element) first(names ...string) element { return append(e.all(names...), element{})[0] }

func (e element) value(names ...string) string { return e.first(names...).text }

// String is the element without its comments, attributes and white space.
func (e element) String() string {
	var text strings.Builder
	text.WriteString("<" + e.name + ">")
	_ = xml.EscapeText(&text, []byte(e.text)) // a Builder takes anything
	for _, child := range e.children {
		text.WriteString(child.String())
	}
	return text.String() + "</" + e.name + ">"
}
