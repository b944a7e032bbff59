package grant

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"al.essio.dev/pkg/shellescape"

	"agentd/lazy"
	"agentd/providers"
)

const (
	maxWider     = 4
	digestPrefix = "sha256:"
	// maxSubjectBytes leaves a rule room for its kind, or a tool's name.
	maxSubjectBytes = MaxRuleBytes - 512
)

// subcommand is a word that says what a program does, and not what it does it to.
var subcommand = lazy.Regexp(`^[a-z][a-z0-9:-]*$`)

// Exact returns the rules that allow what a request needs and no more, or none if no rule can.
// Paths are relative to the worktree, so that a rule holds in each one of a project.
func Exact(needs []providers.Need, worktree string) (rules []string) {
	for _, need := range needs {
		text := exactRule(need, worktree).String()
		if _, err := Parse(text); err != nil || need.Subject == "" && need.Kind != providers.NeedTool {
			return nil
		}
		rules = append(rules, text)
	}
	slices.Sort(rules)
	return slices.Compact(rules)
}

func exactRule(need providers.Need, worktree string) Rule {
	exactly := func(kind, subject string) Rule { return Rule{kind, pattern{shortened(subject)}} }
	switch need.Kind {
	case providers.NeedCommand:
		dir := locate(worktree, cmp.Or(need.Dir, "."))
		if dir == "./." {
			return exactly(command, need.Subject)
		}
		return exactly(command, "cd "+shellescape.Quote(plainPath(dir))+" && "+need.Subject)
	case providers.NeedEdit:
		return exactly(edit, locate(worktree, need.Subject))
	case providers.NeedRead:
		return exactly(read, locate(worktree, need.Subject))
	case providers.NeedFetch:
		return exactly(fetch, need.Subject)
	case providers.NeedNetwork:
		return exactly(network, need.Subject)
	case providers.NeedTool:
		input := jsontext.Value(cmp.Or(need.Subject, "{}"))
		_ = input.Format(jsontext.ReorderRawObjects(true)) // what is not JSON stays as it is
		if mcpName().MatchString(need.Tool) {
			return exactly(need.Tool, string(input))
		}
		return Rule{tool, pattern{need.Tool + " " + shortened(string(input))}}
	}
	return Rule{}
}

// shortened lets a digest stand for a subject that does not fit in a rule, or that looks like a digest itself.
func shortened(subject string) string {
	if len(escaper.Replace(subject)) <= maxSubjectBytes && storable(subject) && !isDigest(subject) {
		return subject
	}
	return fmt.Sprintf("%s%x", digestPrefix, sha256.Sum256([]byte(subject)))
}

func isDigest(subject string) bool { return strings.HasPrefix(subject, digestPrefix) }

// Wider suggests a few rules that allow more than the exact ones, the narrowest first.
func Wider(exact []string) (rules []string) {
	for _, need := range parseExact(exact) {
		for _, r := range wider(need) {
			text := r.String()
			if _, err := Parse(text); err == nil && len(rules) < maxWider && !slices.Contains(rules, text) {
				rules = append(rules, text)
			}
		}
	}
	return rules
}

func wider(need Rule) (rules []Rule) {
	subject := need.pattern[0]
	switch {
	case mcpName().MatchString(need.kind):
		return []Rule{{kind: need.kind}}
	case isDigest(subject):
	case need.kind == command:
		for _, c := range parseScript(subject).commands {
			rules = append(rules, commandsLike(c.words)...)
		}
	case need.kind == edit || need.kind == read:
		for _, folder := range []string{subject[:strings.LastIndexByte(subject, '/')+1], "./"} {
			if r := (Rule{need.kind, pattern{folder, "", ""}}); folder != "//" && r.covers(need.kind, subject) {
				rules = append(rules, r)
			}
		}
	case need.kind == fetch && hostOf(subject) != "":
		return []Rule{{fetch, pattern{domainPrefix + hostOf(subject)}}}
	case need.kind == tool:
		name, _, _ := strings.Cut(subject, " ")
		return []Rule{{tool, pattern{name + " ", ""}}}
	}
	return rules
}

// commandsLike gives "git push origin *" and "git push *" for "git push origin work".
func commandsLike(words []string) (rules []Rule) {
	longest := 1
	for longest < min(len(words), 3) && subcommand().MatchString(words[longest]) {
		longest++
	}
	for n := longest; n >= min(longest, 2) && !strings.Contains(words[0], "="); n-- {
		rules = append(rules, Rule{command, pattern{strings.Join(words[:n], " ") + " ", ""}})
	}
	return rules
}

func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Hostname())
}

// parseExact returns nil unless each text is an exact rule.
func parseExact(texts []string) []Rule {
	rules := parseAll(texts)
	if len(rules) < len(texts) || slices.ContainsFunc(rules, func(r Rule) bool { return !r.exact() }) {
		return nil
	}
	return rules
}

// AreExact reports whether there are rules, and each names one subject.
func AreExact(rules []string) bool { return parseExact(rules) != nil }

// OnlyRead reports whether exact rules let an agent do nothing but read.
func OnlyRead(exact []string) bool {
	return !slices.ContainsFunc(parseAll(exact), func(r Rule) bool { return r.kind != read && r.kind != fetch })
}
