package rust

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// part is a place in a file that holds tests, or could: an item that is built only for them, or an item's doc comment.
type part struct {
	// key finds the same place in another version of the file.
	key string
	// within is the key of the block that the part stands in.
	within     string
	start, end int
	doc        bool
	// gist is empty for a doc comment with no example.
	gist string
}

// items is a file's outline, as deep as its modules, traits and impl blocks go.
type items struct {
	text           string
	code, comments syntax.Tokens
	brackets       *parsed.Brackets
	parts          []part
	// ends has the offset at which each block closes.
	ends  map[string]int
	seen  map[string]int
	depth int
}

func readItems(text string) *items {
	tokens := Language{}.Tokens("", text)
	f := &items{text: text, code: tokens.Code(), ends: map[string]int{"": len(text)}, seen: map[string]int{}}
	f.brackets = parsed.Pair(f.code)
	f.comments = slices.DeleteFunc(tokens, func(t syntax.Token) bool { return t.Kind != syntax.Comment })
	f.block("", 0, len(f.code))
	return f
}

// unique numbers items of one name, as conditional builds have them. It gives a digest, since each key goes into those of the items inside.
func (f *items) unique(key string) string {
	f.seen[key]++
	return fmt.Sprintf("%.12x#%d", sha256.Sum256([]byte(key)), f.seen[key])
}

// maxModules bounds how deep blocks are followed.
const maxModules = 100

func (f *items) block(within string, from, to int) {
	if f.depth++; f.depth > maxModules {
		to = from
	}
	defer func() { f.depth-- }()
	code := f.code[:to]
	for i := from; i < to; {
		f.innerDoc(within, i)
		if code.Is(i, "#") && code.Is(i+1, "!") {
			i = f.brackets.After(i + 2)
			continue
		}
		head, forTests := f.attributes(code, i)
		open := f.brackets.Find(parsed.Span{Start: head, End: to}, "{", ";")
		last := f.brackets.After(open) - 1
		if open >= to || code.Is(last, "{") {
			return
		}
		f.item(within, [4]int{i, head, open, last}, forTests)
		i = last + 1
		if last != open && code.Is(i, ";") {
			i++
		}
	}
}

// attributes returns the index after an item's attributes, and whether they keep it for tests.
func (f *items) attributes(code syntax.Tokens, i int) (head int, forTests bool) {
	for code.Is(i, "#") && code.Is(i+1, "[") {
		end := f.brackets.After(i+1) - 1
		if end < i+2 {
			break
		}
		forTests = forTests || isForTests(code[i+2:end])
		i = end + 1
	}
	return i, forTests
}

// isForTests takes what stands between an attribute's brackets.
func isForTests(attribute syntax.Tokens) bool {
	switch {
	case attribute.Is(0, "cfg") && attribute.Is(2, "all"):
		return attribute.Next(4, "test") >= 0
	case attribute.Is(0, "cfg"):
		return attribute.Is(2, "test")
	}
	name := attribute.Next(0, "(", "=")
	if name < 0 {
		name = len(attribute)
	}
	return attribute.Is(name-1, "test", "rstest", "test_case", "quickcheck")
}

// item takes the indexes of an item's first attribute, its first word, the end of its header and its last token.
func (f *items) item(within string, at [4]int, forTests bool) {
	first, head, open, last := at[0], at[1], at[2], at[3]
	header := f.code[head:open]
	kind := header.Next(0, "fn", "mod", "impl", "trait", "struct", "enum", "union", "type", "macro_rules")
	name := header.String()
	if kind >= 0 && header.Is(kind, "fn", "mod", "struct", "enum", "union", "type") {
		name = header[kind:min(kind+2, len(header))].String()
	} else if value := header.Next(0, "="); value >= 0 {
		name = header[:value].String()
	}
	doc := f.doc(first, "///", "/**")
	if forTests {
		if last != open && f.code.Is(last+1, ";") {
			last++
		}
		key := f.unique(within + "/test " + name)
		f.parts = append(f.parts, part{key: key, within: within, start: doc.start, end: f.code[last].End(), gist: lang.GistOf(f.code[first : last+1])})
		return
	}
	doc.key = f.unique(within + "/" + name)
	f.parts = append(f.parts, doc)
	if last != open && header.Is(kind, "mod", "impl", "trait") {
		f.ends[doc.key] = f.code[last].Offset
		f.block(doc.key, open+1, last)
	}
}

func (f *items) innerDoc(within string, before int) {
	if doc := f.doc(before, "//!", "/*!"); doc.start < doc.end {
		doc.key = f.unique(within + "/!")
		f.parts = append(f.parts, doc)
	}
}

// doc returns the comments of some styles that stand before a token. With none, it is the empty place there.
func (f *items) doc(before int, styles ...string) part {
	after, offset := 0, f.code[before].Offset
	if before > 0 {
		after = f.code[before-1].End()
	}
	for len(f.comments) > 0 && f.comments[0].Offset < after {
		f.comments = f.comments[1:]
	}
	p := part{start: offset, end: offset, doc: true}
	var own syntax.Tokens
	for _, comment := range f.comments {
		if comment.Offset > offset {
			break
		}
		if strings.HasPrefix(comment.Text, styles[0]) || strings.HasPrefix(comment.Text, styles[1]) {
			comment.Text = strings.TrimRight(comment.Text, "\r")
			own = append(own, comment)
		}
	}
	if len(own) > 0 {
		p.start, p.end, p.gist = own[0].Offset, own[len(own)-1].End(), examples(own)
	}
	return p
}
