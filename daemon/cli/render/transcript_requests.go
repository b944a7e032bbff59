package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"agentd/daemon/wire/quote"
	"agentd/providers"
)

// approval prints a request in full, and its decision once there is one.
func (t *Transcript) approval(s *shownEntry) {
	if !s.begun {
		t.line(s, "%s %s", Yellow("?"), Bold(requestTitle(s.entry)))
		t.request(s)
	}
	if s.entry.Decision == "" {
		return
	}
	if t.current != s { // say which one was decided
		t.line(s, "  %s %s", DecisionLabel(s.entry), Dim(t.fit(s, 30, RequestSubject(s.entry))))
	} else {
		t.line(s, "  %s", DecisionLabel(s.entry))
	}
}

func (t *Transcript) request(s *shownEntry) {
	request := s.entry
	detail := func(text Styled) { t.line(s, "  %s %s", Yellow("│"), text) }
	for _, line := range splitLines(reveal(request.Command)) {
		detail(Plain(line))
	}
	if request.Cwd != "" && request.Cwd != t.worktree {
		detail(Dim("in " + quote.Line(reveal(t.relative(request.Cwd)))))
	}
	for _, change := range request.Changes {
		t.diffs[change.Diff] = true
		detail(Bold(t.changeTitle(change)))
		for _, line := range splitLines(reveal(strings.ReplaceAll(change.Diff, "\r\n", "\n"))) {
			detail(diffLine(line))
		}
	}
	if input := new(bytes.Buffer); request.Kind == providers.ApproveTool && json.Indent(input, request.Input, "", "  ") == nil {
		for _, line := range splitLines(reveal(input.String())) {
			detail(Plain(line))
		}
	}
	for _, question := range request.Questions {
		detail(Bold(quote.Line(question.Question)))
		for i, option := range question.Options {
			t.line(s, "  %s %s %s  %s", Yellow("│"), Cyan(fmt.Sprintf("%d.", i+1)), quote.Line(option.Label), Dim(quote.Line(option.Description)))
		}
	}
	if request.Plan != "" {
		margin := t.margin(s) + t.out.Sprintf("  %s ", Yellow("│"))
		plan := newProse(t.out, margin, margin, "")
		plan.write(request.Plan)
		plan.endLine()
	}
	if request.Reason != "" {
		detail(Dim(quote.Line(request.Reason)))
	}
	if request.Decision == "" {
		for _, rule := range request.WiderGrants {
			detail(Dim("wider rule: " + ShowRule(rule)))
		}
	}
}

func requestTitle(request providers.Entry) string {
	titles := map[providers.ApprovalKind]string{
		providers.ApproveCommand: "Run this command?", providers.ApproveFileChange: "Make this change?",
		providers.ApproveQuestion: "The agent asks", providers.ApprovePlan: "Go ahead with this plan?",
	}
	return cmp.Or(titles[request.Kind], "Use "+quote.Line(request.Tool)+"?")
}

// RequestSubject says in one line what a request is about.
func RequestSubject(request providers.Entry) string {
	var parts []string
	for _, change := range request.Changes {
		parts = append(parts, change.Kind+" "+change.Path)
	}
	for _, question := range request.Questions {
		parts = append(parts, question.Question)
	}
	if request.Kind == providers.ApprovePlan {
		return "the plan"
	}
	return quote.Line(reveal(cmp.Or(request.Command, strings.Join(parts, "; "), request.Tool)))
}

// DecisionLabel says how a request was answered.
func DecisionLabel(request providers.Entry) Styled {
	switch request.Decision {
	case providers.Deny:
		return Red(strings.TrimSuffix("✗ Denied: "+quote.Line(request.Message), ": "))
	case providers.Withdrawn:
		return Dim("– Withdrawn")
	case providers.AllowSession:
		return Green("✓ Allowed for this session")
	case providers.AllowProject:
		return Green("✓ Allowed for this project")
	}
	var answers []string
	for _, question := range request.Questions {
		if question.Secret {
			answers = append(answers, "(hidden)")
		} else {
			answers = append(answers, strings.Join(request.Answers[question.ID], ", "))
		}
	}
	if len(answers) > 0 {
		return Green("✓ Answered: " + quote.Line(strings.Join(answers, "; ")))
	}
	return Green("✓ Allowed")
}
