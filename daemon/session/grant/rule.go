// Package grant is the language of the rules that allow an agent's request without asking the user.
//
// One language serves every agent, and no agent is told a rule: each goes on asking, and agentd answers.
// So a rule means the same everywhere, and stops applying the moment it is removed.
//
// A request is described by exact rules, which [Exact] writes. [Covers] says whether the user's rules
// include them, and says no to whatever it does not understand.
package grant

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"agentd/lazy"
	"agentd/xslices"
)

// MaxRuleBytes is the longest rule.
const MaxRuleBytes = 16 << 10

// The kinds of rule, apart from an MCP tool's, whose kind is the tool's name.
const (
	command = "Bash"
	edit    = "Edit"
	read    = "Read"
	fetch   = "WebFetch"
	network = "Network"
	tool    = "Tool"
)

const domainPrefix = "domain:"

var (
	mcpName  = lazy.Regexp(`^mcp__[\w.-]{1,200}$`)
	urlStart = lazy.Regexp(`^https?://[^/?#\\]+/`)
	escaper  = strings.NewReplacer(`\`, `\\`, `*`, `\*`)
)

// Rule allows one kind of request, for the subjects that match its pattern.
type Rule struct {
	kind    string
	pattern pattern // nil for every subject
}

// pattern is the pieces of text between wildcards.
type pattern []string

// Parse reads a rule such as "Bash(go test *)". Its error says what to write instead.
func Parse(text string) (Rule, error) {
	if len(text) > MaxRuleBytes {
		return Rule{}, fmt.Errorf("a rule may have at most %d bytes; end it earlier with *", MaxRuleBytes)
	}
	if !storable(text) {
		return Rule{}, errors.New("a rule must be UTF-8 text without NUL characters")
	}
	kind, rest, hasSubject := strings.Cut(strings.TrimSpace(text), "(")
	if strings.HasPrefix(kind, "mcp__") {
		kind = strings.TrimSuffix(kind, "__*")
	}
	if !slices.Contains([]string{command, edit, read, fetch, network, tool}, kind) && !mcpName().MatchString(kind) {
		return Rule{}, errors.New("a rule is one of Bash(COMMAND), Edit(PATH), Read(PATH), WebFetch(URL), Network(HOST), " +
			"Tool(NAME *) and mcp__SERVER__TOOL, such as Bash(go test *)")
	}
	subject, closed := strings.CutSuffix(rest, ")")
	switch {
	case !hasSubject || rest == "*)":
		return Rule{kind: kind}, nil
	case !closed:
		return Rule{}, errors.New("the rule does not end with its closing parenthesis")
	case strings.TrimSpace(subject) == "":
		return Rule{}, fmt.Errorf("the parentheses are empty; say what to allow, or write %s to allow everything", kind)
	}
	if start, ok := strings.CutSuffix(subject, ":*"); ok && kind == command { // as Claude Code's settings may spell it
		subject = start + " *"
	}
	r := Rule{kind, parsePattern(subject)}
	return r, r.check()
}

func storable(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

func parsePattern(text string) (p pattern) {
	var piece strings.Builder
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\' && i+1 < len(text) && strings.IndexByte(`\*()`, text[i+1]) >= 0:
			i++
			piece.WriteByte(text[i])
		case text[i] == '*':
			p = append(p, piece.String())
			piece.Reset()
		default:
			piece.WriteByte(text[i])
		}
	}
	return append(p, piece.String())
}

// check refuses a pattern that would match nothing, or more than it seems to.
func (r Rule) check() error {
	start, whole := r.pattern[0], strings.Join(r.pattern, "*")
	switch {
	case len(r.String()) > MaxRuleBytes:
		return fmt.Errorf("with its backslashes doubled, a rule may have at most %d bytes", MaxRuleBytes)
	case r.exact() && isDigest(start):
	case r.kind == edit || r.kind == read:
		inside := strings.TrimPrefix(strings.TrimPrefix(whole, "."), "/")
		if !strings.HasPrefix(start, "./") && !strings.HasPrefix(start, "//") || strings.HasPrefix(inside, "../") ||
			path.Clean(inside) != inside || inside == ".." {
			return fmt.Errorf("a path starts with ./ in the worktree or // outside it, and has no .. or final slash, such as %s(./docs/**)", r.kind)
		}
	case r.kind == fetch && !r.exact() && !strings.HasPrefix(start, domainPrefix) && !urlStart().MatchString(start):
		return errors.New("a * may only follow the host and its slash; for hosts, write WebFetch(domain:*.example.com)")
	}
	return nil
}

// String spells the rule in the one way in which it is stored.
func (r Rule) String() string {
	if r.pattern == nil {
		return r.kind
	}
	return r.kind + "(" + r.pattern.spell(escaper) + ")"
}

func (p pattern) spell(escapes *strings.Replacer) string {
	return strings.Join(xslices.Map(p, escapes.Replace), "*")
}

func (r Rule) exact() bool { return len(r.pattern) == 1 }

// parseAll leaves out what is no rule.
func parseAll(texts []string) (rules []Rule) {
	for _, text := range texts {
		if r, err := Parse(text); err == nil {
			rules = append(rules, r)
		}
	}
	return rules
}

// matches lets each wildcard stand for any text.
func (p pattern) matches(text string) bool {
	rest, ok := strings.CutPrefix(text, p[0])
	if !ok || len(p) == 1 {
		return ok && rest == ""
	}
	for _, piece := range p[1 : len(p)-1] {
		_, rest, ok = strings.Cut(rest, piece)
		if !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, p[len(p)-1])
}
