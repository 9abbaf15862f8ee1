// Package mutate breaks source code in small ways.
//
// A mutant changes what the code computes and never merely makes it throw or
// fail to load, so only a test that looks at results can notice it.
package mutate

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Mutant is a file with one thing broken.
type Mutant struct {
	// Name is the function or constant that was broken, and Line is where.
	Name string
	Line int
	// Hollow is set when the function returns at once, with nothing.
	Hollow bool

	text       string
	start, end int
	with       string
}

// Text is the whole broken file.
func (m Mutant) Text() string { return m.text[:m.start] + m.with + m.text[m.end:] }

// declaration finds the name of a function, method or constant in the languages that have a built-in runner.
var declaration = regexp.MustCompile(`(?m)^([ \t]*)(?:(?:export|default|pub(?:\(\w+\))?|async|static|const)\s+)*` +
	`(?:(?:func(?: \([^)]*\))?|def|fn|function\*?)\s+(\w+)|(?:(?:const|let|var)\s+|(?:module\.)?exports\.)?(\w+)\s*(?::[^=\n]+)?=[^=]|(\w+)\s*\([^()]*\)[^(){}\n]*\{)`)

var keywords = []string{"if", "for", "while", "switch", "catch", "match", "func", "function", "return", "exports"}

// Of lists the mutants of a file, those of each declaration together.
func Of(file, text string) []Mutant {
	var mutants []Mutant
	covered := 0
	for _, at := range declaration.FindAllStringSubmatchIndex(text, -1) {
		name := text[max(at[4], at[6], at[8]):max(at[5], at[7], at[9])]
		if at[0] < covered || slices.Contains(keywords, name) {
			continue
		}
		covered = blockEnd(text, at[0], at[3]-at[2])
		found := slices.Concat(hollow(file, text[at[0]:covered]), swaps(text[at[0]:covered]))
		line := strings.Count(text[:at[0]], "\n") + 1
		for _, m := range found {
			m.Name, m.Line, m.text = name, line+strings.Count(text[at[0]:at[0]+m.start], "\n"), text
			m.start, m.end = m.start+at[0], m.end+at[0]
			mutants = append(mutants, m)
		}
	}
	return mutants
}

// blockEnd returns where the indentation comes back to that of the line at start.
func blockEnd(text string, start, depth int) int {
	end := start
	for line := range strings.Lines(text[start:]) {
		code := strings.TrimLeft(line, " \t")
		if end > start && strings.TrimSpace(code) != "" && len(line)-len(code) <= depth && !strings.ContainsAny(code[:1], ")]}") {
			break
		}
		end += len(line)
	}
	return end
}

var (
	pythonBody = regexp.MustCompile(`(?s)^\s*(?:async )?def .*?\)[^\n:]*:(?:\s*(\n[ \t]+))?`)
	rustBody   = regexp.MustCompile(`(?s)\bfn .*?\{`)
	scriptBody = regexp.MustCompile(`(?s)^[^\n]*?(?:\([^()]*\)[^(){}\n]*?\{|=>\s*\{?)`)
)

func hollow(file, block string) []Mutant {
	insert := func(at int, with string) []Mutant { return []Mutant{{Hollow: true, start: at, end: at, with: with}} }
	switch path.Ext(file) {
	case ".go":
		return hollowGo(block)
	case ".py":
		if m := pythonBody.FindStringSubmatch(block); m != nil && m[1] != "" {
			return insert(len(m[0]), "return None"+m[1])
		} else if m != nil {
			return insert(len(m[0]), " return None;")
		}
	case ".rs":
		if at := rustBody.FindStringIndex(block); at != nil {
			return insert(at[1], " if true { return Default::default(); }")
		}
	default:
		if head := scriptBody.FindString(block); strings.HasSuffix(head, "{") {
			return insert(len(head), " return undefined;")
		} else if head != "" {
			return insert(len(head), "true ? undefined : ")
		}
	}
	return nil
}

func hollowGo(block string) []Mutant {
	const header = "package p\n"
	file, err := parser.ParseFile(token.NewFileSet(), "", header+block, parser.SkipObjectResolution)
	if err != nil || len(file.Decls) == 0 {
		return nil
	}
	function, ok := file.Decls[0].(*ast.FuncDecl)
	if !ok || function.Body == nil {
		return nil
	}
	offset := func(pos token.Pos) int { return int(pos-file.FileStart) - len(header) }
	var zeros []string
	if results := function.Type.Results; results != nil {
		for _, field := range results.List {
			zero := "*new(" + block[offset(field.Type.Pos()):offset(field.Type.End())] + ")"
			zeros = append(zeros, slices.Repeat([]string{zero}, max(1, len(field.Names)))...)
		}
	}
	at := offset(function.Body.Lbrace) + 1
	return []Mutant{{Hollow: true, start: at, end: at, with: " if true { return " + strings.Join(zeros, ", ") + " };"}}
}

var (
	lexeme    = regexp.MustCompile(`(?m)//.*|#.*|(?s:/\*.*?\*/|""".*?""")|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\w.]+| (?:[=!]==?|[<>]=?|&&|\|\||[-+*/]=?) `)
	opposites = map[string]string{
		" == ": " != ", " != ": " == ", " === ": " !== ", " !== ": " === ", " < ": " >= ", " <= ": " > ", " > ": " <= ", " >= ": " < ",
		" && ": " || ", " || ": " && ", " + ": " - ", " - ": " + ", " * ": " + ", " / ": " * ", " += ": " -= ", " -= ": " += ",
		"true": "false", "false": "true", "True": "False", "False": "True", "and": "or", "or": "and",
	}
)

func swaps(block string) []Mutant {
	var mutants []Mutant
	if strings.Contains(block, "require(") && strings.Count(block, "\n") <= 2 {
		return nil
	}
	for _, at := range lexeme.FindAllStringIndex(block, -1) {
		word := block[at[0]:at[1]]
		with := opposites[word]
		if number, err := strconv.Atoi(word); err == nil {
			with = strconv.Itoa(number + 1)
		} else if strings.ContainsAny(word[:1], `"'`) && !strings.HasPrefix(word, `"""`) {
			with = word[:1] + "X" + word[1:]
		}
		if with != "" {
			mutants = append(mutants, Mutant{start: at[0], end: at[1], with: with})
		}
	}
	return mutants
}
