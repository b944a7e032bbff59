package claude

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// readers write nothing and run nothing, whatever their arguments.
var readers = strings.Fields(`basename cat cd cmp cut df diff dirname du echo egrep fgrep grep head jq ls nl
	pwd readlink realpath stat tac tail tr true wc which`)

// carefulReaders only read if their arguments match the first pattern, and none of them the second.
var carefulReaders = map[string]struct{ all, none *regexp.Regexp }{
	"find": {none: regexp.MustCompile(`^-(delete|exec|ok|fls|fprint)`)},
	"rg":   {none: regexp.MustCompile(`^--(pre|hostname-bin)`)},
	"sort": {none: regexp.MustCompile(`^(-\w*o|--o|--co)`)},
	"uniq": {all: regexp.MustCompile(`^( -[a-z]+)*$`)},
	"sed":  {all: regexp.MustCompile(`^ -n [\d,$]+p( [^- ]\S*)*$`)},
	"git": {
		all: regexp.MustCompile(`^( --no-pager)? (` +
			`(blame|cat-file|describe|diff|for-each-ref|grep|log|ls-files|ls-tree|merge-base|rev-list|rev-parse|shortlog|show|show-ref|status)( .*)?` +
			`|(branch|remote)( -[arv]+| --(all|list|show-current))*|tag( -l| --list)?|(stash|worktree) list)$`),
		none: regexp.MustCompile(`^(--ou|--ext|--op|-[a-zA-Z]*O)`),
	},
}

var (
	plainVariable = regexp.MustCompile(`^\$(\w+|\?|\{\w+\})$`)
	// expandsToOption matches a word from which a pattern could make an option, given a file that is named like one.
	expandsToOption = regexp.MustCompile(`^(-.*)?[*?[{]`)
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
			safe = safe && plainVariable.MatchString(command[n.Pos().Offset():n.End().Offset()])
		case *syntax.Redirect:
			target := n.Word.Lit()
			safe = safe && (target == "/dev/null" || n.Op == syntax.DplOut && (target == "1" || target == "2"))
		case *syntax.CallExpr:
			safe = safe && len(n.Assigns) == 0 && callOnlyReads(n.Args[0].Lit(), n.Args[1:])
		default:
			safe = false
		}
		return safe
	})
	return safe
}

func callOnlyReads(program string, args []*syntax.Word) bool {
	rule, known := carefulReaders[program]
	if !known {
		return slices.Contains(readers, program)
	}
	words := []string{""} // so that a space comes before each
	for _, arg := range args {
		text, ok := literal(arg)
		if !ok || rule.none != nil && rule.none.MatchString(text) {
			return false
		}
		words = append(words, text)
	}
	return rule.all == nil || rule.all.MatchString(strings.Join(words, " "))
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
	return text, !expands || !expandsToOption.MatchString(text)
}
