// Package shell reads and writes scripts for sh.
//
// It never changes what a command means. What it cannot take apart, it leaves whole.
package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Command is one link of a script's chain.
type Command struct {
	// Text is as sh reads it.
	Text string
	// Words are empty unless this is a simple command.
	Words []Word
	// Prefix has the command's assignments.
	Prefix string
	// Suffix has the command's redirections.
	Suffix string
	// Group, if not nil, is a chain that runs in a shell of its own.
	Group []Command
	// Tolerated is set when the script goes on after the command fails.
	Tolerated bool
	// exits is set when it could end the shell that runs it.
	exits bool
}

// Word is an argument as it is written, and without its quotes.
type Word struct{ Text, Value string }

// Values returns the command's words without their quotes.
func (c Command) Values() []string { return valuesOf(c.Words) }

func valuesOf(words []Word) []string {
	values := make([]string, len(words))
	for i, word := range words {
		values[i] = word.Value
	}
	return values
}

// Join writes words as they were written.
func Join(words []Word) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
	}
	return strings.Join(texts, " ")
}

// With returns a simple command with other arguments, which are shell code.
func (c Command) With(arguments ...string) Command {
	parts := slices.Concat([]string{c.Prefix}, arguments, []string{c.Suffix})
	c.Text = strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
	return c
}

// Parse takes a script apart where it has &&, a semicolon or a new line.
func Parse(script string) []Command {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil || holds(file, isHereDocument) {
		return []Command{{Text: script, exits: true}}
	}
	return source(script).chain(file.Stmts)
}

// source is the text that a syntax tree was parsed from.
type source string

func (s source) between(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(s))
	return string(s[min(int(from.Offset()), end):end])
}

func (s source) chain(statements []*syntax.Stmt) []Command {
	var commands []Command
	strict := false
	for i, statement := range statements {
		links := s.links(statement)
		for j := range links {
			links[j].Tolerated = !strict && i < len(statements)-1
			strict = strict || setsErrexit(links[j].Values())
		}
		commands = append(commands, links...)
	}
	return commands
}

func setsErrexit(words []string) bool {
	if len(words) < 2 || words[0] != "set" {
		return false
	}
	return strings.HasPrefix(words[1], "-") && strings.Contains(words[1], "e") || slices.Contains(words, "errexit")
}

// conditions are commands that stand before && as a question, not as a check.
var conditions = []string{"[", "test", "command", "which", "type"}

func (s source) links(statement *syntax.Stmt) []Command {
	plain := !statement.Negated && !statement.Background
	switch cmd := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		if plain && cmd.Op == syntax.AndStmt {
			left := s.links(cmd.X)
			last := left[len(left)-1].Values()
			if len(last) == 0 || !slices.Contains(conditions, last[0]) {
				return append(left, s.links(cmd.Y)...)
			}
		}
	case *syntax.Subshell:
		if plain && len(statement.Redirs) == 0 && len(cmd.Stmts) > 0 {
			return []Command{{Text: s.text(statement), Group: s.chain(cmd.Stmts)}}
		}
	case *syntax.CallExpr:
		if plain && len(cmd.Args) > 0 {
			return []Command{s.simple(statement, cmd)}
		}
	}
	return []Command{{Text: s.text(statement), exits: holds(statement, isExit)}}
}

func (s source) text(statement *syntax.Stmt) string {
	if statement.Semicolon.IsValid() && !statement.Background {
		return strings.TrimSpace(s.between(statement.Pos(), statement.Semicolon))
	}
	return s.between(statement.Pos(), statement.End())
}

func (s source) simple(statement *syntax.Stmt, call *syntax.CallExpr) Command {
	command := Command{Text: s.text(statement), Words: s.words(call), exits: isExit(call)}
	var assignments, redirections []string
	for _, assignment := range call.Assigns {
		assignments = append(assignments, s.between(assignment.Pos(), assignment.End()))
	}
	for _, redirection := range statement.Redirs {
		redirections = append(redirections, s.between(redirection.Pos(), redirection.End()))
	}
	command.Prefix, command.Suffix = strings.Join(assignments, " "), strings.Join(redirections, " ")
	return command
}

func (s source) words(call *syntax.CallExpr) []Word {
	words := make([]Word, len(call.Args))
	for i, argument := range call.Args {
		words[i] = Word{Text: s.between(argument.Pos(), argument.End()), Value: s.unquoted(argument.Parts)}
	}
	return words
}

// unquoted leaves an expansion as it is written.
func (s source) unquoted(parts []syntax.WordPart) string {
	var value strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			value.WriteString(strings.ReplaceAll(part.Value, `\`, ""))
		case *syntax.SglQuoted:
			value.WriteString(part.Value)
		case *syntax.DblQuoted:
			value.WriteString(s.unquoted(part.Parts))
		default:
			value.WriteString(s.between(part.Pos(), part.End()))
		}
	}
	return value.String()
}

func holds(root syntax.Node, is func(syntax.Node) bool) bool {
	found := false
	syntax.Walk(root, func(node syntax.Node) bool {
		found = found || is(node)
		_, declared := node.(*syntax.FuncDecl)
		return !found && !declared
	})
	return found
}

func isHereDocument(node syntax.Node) bool {
	redirection, ok := node.(*syntax.Redirect)
	return ok && (redirection.Op == syntax.Hdoc || redirection.Op == syntax.DashHdoc)
}

func isExit(node syntax.Node) bool {
	call, ok := node.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return false
	}
	return call.Args[0].Lit() == "exit" || call.Args[0].Lit() == "exec" && len(call.Args) > 1
}

// Calls returns the words of every simple command in a script, however deep, even inside sh -c.
func Calls(script string) [][]string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	var calls [][]string
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			words := valuesOf(source(script).words(call))
			calls = append(append(calls, words), Calls(Inline(words))...)
		}
		return true
	})
	return calls
}

// Inline returns the script that a command hands to another shell, or "".
func Inline(words []string) string {
	if len(words) == 3 && (words[0] == "sh" || words[0] == "bash") && words[1] == "-c" {
		return words[2]
	}
	return ""
}

var plainWord = regexp.MustCompile(`^[\w./=:@,+-]+$`)

// Quote returns words as sh reads them back.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// InFolder returns a script that runs another in a folder.
func InFolder(dir, script string) string {
	if dir == "." {
		return script
	}
	return "(cd " + Quote(dir) + " && " + script + ")"
}
