package grant

import (
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentd/lazy"
)

var (
	// trimmer is a command that only passes on what it is given, or part of it.
	trimmer    = lazy.Regexp(`^(cat|(head|tail|wc)( -[nclw]?\d*| \+?\d+)*)$`)
	descriptor = lazy.Regexp(`^(\d|-)$`)
	variable   = lazy.Regexp(`^\$(\w+|\?|\{\w+\})$`)
)

// script is all that a line of shell does.
type script struct {
	commands []call
	moves    []string // where each cd leads
	files    []redirection

	source string
	fed    []syntax.Node // the parts that are given input
}

// call is a simple command.
type call struct {
	words []string // as they were written, its variables first
	fed   bool     // it reads from a pipe, a file or a here-document
}

type redirection struct{ kind, path string }

// parseScript understands lists and pipelines of simple commands. For anything else, such as
// a loop, a function or arithmetic, it returns a script without commands, which no wildcard covers.
func parseScript(text string) script {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || strings.ContainsRune(text, '\r') { // to the parser it is a space, and to a shell a letter
		return script{}
	}
	s, understood := script{source: text}, true
	syntax.Walk(file, func(node syntax.Node) bool {
		understood = understood && s.take(node)
		return understood
	})
	if !understood {
		return script{}
	}
	return s
}

func (s *script) text(node syntax.Node) string {
	return s.source[node.Pos().Offset():node.End().Offset()]
}

func (s *script) take(node syntax.Node) bool {
	switch n := node.(type) {
	case nil, *syntax.File, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		return true
	case *syntax.BinaryCmd:
		if n.Op == syntax.Pipe || n.Op == syntax.PipeAll {
			s.fed = append(s.fed, n.Y)
		}
		return true
	case *syntax.Stmt:
		if n.Cmd != nil && slices.ContainsFunc(n.Redirs, givesInput) {
			s.fed = append(s.fed, n.Cmd)
		}
		return !n.Background && !n.Coprocess
	case *syntax.CmdSubst: // its commands are walked too
		return !n.Backquotes
	case *syntax.ParamExp:
		return variable().MatchString(s.text(n))
	case *syntax.Assign:
		return n.Index == nil && n.Array == nil
	case *syntax.CallExpr:
		return s.takeCall(n)
	case *syntax.Redirect:
		return s.takeRedirect(n)
	}
	return false
}

func (s *script) takeCall(expr *syntax.CallExpr) bool {
	var words []string
	for _, assign := range expr.Assigns {
		words = append(words, s.text(assign))
	}
	for _, arg := range expr.Args {
		words = append(words, s.text(arg))
	}
	switch {
	case len(expr.Args) == 0:
		return false // a variable such as PATH changes what later commands are
	case words[0] == "cd":
		if len(words) != 2 {
			return false
		}
		folder, ok := literal(expr.Args[1])
		s.moves = append(s.moves, folder)
		return ok && !strings.HasPrefix(folder, "-") && !slices.Contains(strings.Split(folder, "/"), "..")
	case !trimmer().MatchString(strings.Join(words, " ")):
		holds := func(part syntax.Node) bool { return !part.Pos().After(expr.Pos()) && part.End().After(expr.Pos()) }
		s.commands = append(s.commands, call{words, slices.ContainsFunc(s.fed, holds)})
	}
	return true
}

func givesInput(r *syntax.Redirect) bool {
	return strings.HasPrefix(r.Op.String(), "<") && (r.Op != syntax.RdrIn || r.Word.Lit() != os.DevNull)
}

func (s *script) takeRedirect(r *syntax.Redirect) bool {
	target, known := literal(r.Word)
	kind := edit
	switch op := r.Op.String(); {
	case r.N != nil && !descriptor().MatchString(r.N.Value):
		return false
	case op == "<<" || op == "<<-" || op == "<<<":
		return true
	case op == ">&" || op == "<&":
		return descriptor().MatchString(target)
	case op == "<":
		kind = read
	}
	if target != os.DevNull {
		s.files = append(s.files, redirection{kind, target})
	}
	return known
}

// literal returns the value of a word in which the shell expands nothing.
func literal(word *syntax.Word) (string, bool) {
	parts, special := word.Parts, `\*?[{~=`
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
		parts, special = quoted.Parts, `\`
	}
	if len(parts) != 1 {
		return "", false
	}
	switch part := parts[0].(type) {
	case *syntax.Lit:
		return part.Value, !strings.ContainsAny(part.Value, special)
	case *syntax.SglQuoted:
		return part.Value, !part.Dollar && part.Value != ""
	}
	return "", false
}
