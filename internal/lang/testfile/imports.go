package testfile

import (
	"path"
	"slices"

	"proofmill/internal/lang/syntax"
)

// everything is the name that a wildcard binds, and so does a clause that names the file's own package.
const everything = "*"

func isImport(tokens syntax.Tokens) bool {
	if tokens.Is(0, "import", "from", "use") {
		return true
	}
	equals := tokens.Next(0, "=")
	return equals > 0 && tokens.Is(equals+1, "require") && tokens.IsKind(equals+3, syntax.String) && len(tokens) <= equals+8
}

func (r reader) addImport(tokens syntax.Tokens) {
	part, form := r.add(importing, tokens)
	r.forms[part.form] = true
	bindings(form, func(name, origin string) {
		part.words = append(part.words, name)
		r.imports[name] += origin + "\n"
	})
}

// bindings gives each name that an import binds, with what it stands for.
func bindings(form syntax.Tokens, bind func(name, origin string)) {
	quoted := slices.IndexFunc(form, func(t syntax.Token) bool { return t.Kind == syntax.String })
	switch {
	case form.Is(0, "package"):
		bind(everything, form.String())
	case quoted > 1 && form.Is(quoted-1, "from"):
		bindNames(form[1:quoted-1], form[quoted].Text, bind)
	case quoted > 3 && form.Is(quoted-2, "require"):
		bindNames(form[1:quoted-3], form[quoted].Text+form[min(quoted+2, len(form)):].String(), bind)
	case quoted > 0:
		bindPaths(form, bind)
	default:
		names := max(form[1:].Next(0, "import", "{")+1, 0)
		bindNames(form[names+1:], form[:names].String(), bind)
	}
}

// bindNames reads a list such as "a, b as c, d.e". Each entry binds its last word, and a dotted path its first too.
func bindNames(list syntax.Tokens, module string, bind func(name, origin string)) {
	start := 0
	for i := range len(list) + 1 {
		if i < len(list) && !list.Is(i, ",", "{", "}", ";") {
			continue
		}
		if entry := list[start:i]; len(entry) > 0 {
			bind(entry[len(entry)-1].Text, module+" "+entry.String())
			if entry.Is(1, ".") && len(list) == i {
				bind(entry[0].Text, entry[0].Text)
			}
		}
		start = i + 1
	}
}

// bindPaths reads imports that give only a path, and perhaps an alias. One that is run for its effects binds everything.
func bindPaths(form syntax.Tokens, bind func(name, origin string)) {
	for i, token := range form {
		switch {
		case token.Kind != syntax.String:
		case form.Is(i-1, "_", ".") || path.IsAbs(token.Value()):
			bind(everything, token.Text)
		case i > 1 && form.IsKind(i-1, syntax.Word):
			bind(form[i-1].Text, token.Text)
		default:
			bind(path.Base(token.Value()), token.Text)
		}
	}
}
