package claude

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentd/lazy"
)

// readers write nothing and run nothing, whatever their arguments.
var readers = strings.Fields(`basename cat cd cmp cut df diff dirname du echo egrep fgrep grep head jq ls nl
	pwd readlink realpath stat tac tail tr true wc which`)

// forms are the ways in which a program only reads, if it does not in every way.
var forms = map[string][]form{
	"find": {newForm(`.*`)},
	"rg":   {newForm(`.*`)},
	"sort": {newForm(`.*`)},
	"uniq": {newForm(`-[a-z]+`)},
	"sed":  {newForm(`-n`, `[\d,$]+p`, `[^-].*`)},
	"git": {
		newForm(`blame|cat-file|describe|diff|for-each-ref|grep|log|ls-files|ls-tree|merge-base|rev-list|rev-parse|shortlog|show|show-ref|status`, `.*`),
		newForm(`branch|remote`, `-[arv]+|--(all|list|show-current)`),
		newForm(`tag`, `-l|--list`),
		newForm(`stash|worktree`, `list`, ``),
	},
}

// writingOptions make those programs write or run something, wherever they stand.
var writingOptions = map[string]func() *regexp.Regexp{
	"find": lazy.Regexp(`^-(delete|exec|ok|fls|fprint)`),
	"rg":   lazy.Regexp(`^--(pre|hostname-bin)`),
	"sort": lazy.Regexp(`^(-\w*o|--o|--co)`),
	"git":  lazy.Regexp(`^(--ou|--ext|--op|-\w*O)`),
}

// form has a pattern for each of the first arguments, and a last one for any that follow.
type form []func() *regexp.Regexp

func newForm(patterns ...string) (f form) {
	for _, pattern := range patterns {
		f = append(f, lazy.Regexp(`(?s)^(`+pattern+`)$`))
	}
	return f
}

func (f form) matches(args []string) bool {
	last := len(f) - 1
	for i, arg := range args {
		if !f[min(i, last)]().MatchString(arg) {
			return false
		}
	}
	return len(args) >= last
}

var (
	plainVariable = lazy.Regexp(`^\$(\w+|\?|\{\w+\})$`)
	// expandsToOption matches a word from which a pattern could make an option, given a file that is named like one.
	expandsToOption = lazy.Regexp(`^(-.*)?[*?[{]`)
)

// onlyReads reports whether a line of shell is sure to change nothing.
func onlyReads(command string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || strings.ContainsRune(command, '\r') { // to the parser it is a space, and to a shell a letter
		return false
	}
	safe := len(file.Stmts) > 0
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case nil, *syntax.File, *syntax.BinaryCmd, *syntax.Subshell, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.Stmt:
			safe = safe && !n.Background && !n.Coprocess
		case *syntax.CmdSubst:
			safe = safe && !n.Backquotes
		case *syntax.ParamExp:
			safe = safe && plainVariable().MatchString(command[n.Pos().Offset():n.End().Offset()])
		case *syntax.Redirect:
			target, setsVariable := n.Word.Lit(), n.N != nil && strings.HasPrefix(n.N.Value, "{")
			safe = safe && !setsVariable && (target == "/dev/null" || n.Op == syntax.DplOut && (target == "1" || target == "2"))
		case *syntax.CallExpr:
			safe = safe && len(n.Assigns) == 0 && callOnlyReads(n.Args[0].Lit(), n.Args[1:])
		default:
			safe = false
		}
		return safe
	})
	return safe
}

func callOnlyReads(program string, words []*syntax.Word) bool {
	if forms[program] == nil {
		return slices.Contains(readers, program)
	}
	var args []string
	for _, word := range words {
		arg, ok := literal(word)
		if writing := writingOptions[program]; !ok || writing != nil && writing().MatchString(arg) {
			return false
		}
		args = append(args, arg)
	}
	if program == "git" && len(args) > 0 && args[0] == "--no-pager" {
		args = args[1:]
	}
	return slices.ContainsFunc(forms[program], func(f form) bool { return f.matches(args) })
}

// literal returns a word without its quotes, unless the shell could turn it into an option.
func literal(word *syntax.Word) (text string, ok bool) {
	expands := false
	for _, part := range word.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text, expands = text+p.Value, expands || strings.ContainsAny(p.Value, "*?[{")
		case *syntax.SglQuoted:
			if p.Dollar {
				return "", false
			}
			text += p.Value
		case *syntax.DblQuoted:
			quoted := (&syntax.Word{Parts: p.Parts}).Lit()
			if quoted == "" && len(p.Parts) > 0 {
				return "", false
			}
			text += quoted
		default:
			return "", false
		}
	}
	text = strings.ReplaceAll(text, `\`, "")
	return text, !expands || !expandsToOption().MatchString(text)
}
