package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"agentd/providers"
)

// approval prints a request in full, and its decision once there is one.
func (t *transcript) approval(s *shownEntry) {
	if !s.begun {
		t.line(s, "%s %s", yellow("?"), bold(requestTitle(s.entry)))
		t.request(s)
	}
	if s.entry.Decision == "" {
		return
	}
	if t.current != s { // say which one was decided
		t.line(s, "  %s %s", decisionLabel(s.entry), dim(t.fit(s, 30, requestSubject(s.entry))))
	} else {
		t.line(s, "  %s", decisionLabel(s.entry))
	}
}

func (t *transcript) request(s *shownEntry) {
	request := s.entry
	detail := func(text styled) { t.line(s, "  %s %s", yellow("│"), text) }
	for _, line := range splitLines(reveal(request.Command)) {
		detail(styled{text: line})
	}
	if request.Cwd != "" && request.Cwd != t.worktree {
		detail(dim("in " + oneLine(reveal(t.relative(request.Cwd)))))
	}
	for _, change := range request.Changes {
		t.diffs[change.Diff] = true
		detail(bold(t.changeTitle(change)))
		for _, line := range splitLines(reveal(strings.ReplaceAll(change.Diff, "\r\n", "\n"))) {
			detail(diffLine(line))
		}
	}
	if input := new(bytes.Buffer); request.Kind == providers.ApproveTool && json.Indent(input, request.Input, "", "  ") == nil {
		for _, line := range splitLines(reveal(input.String())) {
			detail(styled{text: line})
		}
	}
	for _, question := range request.Questions {
		detail(bold(oneLine(question.Question)))
		for i, option := range question.Options {
			t.line(s, "  %s %s %s  %s", yellow("│"), cyan(fmt.Sprintf("%d.", i+1)), oneLine(option.Label), dim(oneLine(option.Description)))
		}
	}
	if request.Plan != "" {
		margin := t.margin(s) + t.out.Sprintf("  %s ", yellow("│"))
		plan := newProse(t.out, margin, margin, "")
		plan.write(request.Plan)
		plan.endLine()
	}
	if request.Reason != "" {
		detail(dim(oneLine(request.Reason)))
	}
	if request.Decision == "" {
		for _, rule := range request.WiderGrants {
			detail(dim("wider rule: " + showRule(rule)))
		}
	}
}

func requestTitle(request providers.Entry) string {
	switch request.Kind {
	case providers.ApproveCommand:
		return "Run this command?"
	case providers.ApproveFileChange:
		return "Make this change?"
	case providers.ApproveQuestion:
		return "The agent asks"
	case providers.ApprovePlan:
		return "Go ahead with this plan?"
	}
	return "Use " + oneLine(request.Tool) + "?"
}

// requestSubject says in one line what a request is about.
func requestSubject(request providers.Entry) string {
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
	return oneLine(reveal(cmp.Or(request.Command, strings.Join(parts, "; "), request.Tool)))
}

func decisionLabel(request providers.Entry) styled {
	switch request.Decision {
	case providers.Deny:
		return red(strings.TrimSuffix("✗ Denied: "+oneLine(request.Message), ": "))
	case providers.Withdrawn:
		return dim("– Withdrawn")
	case providers.AllowSession:
		return green("✓ Allowed for this session")
	case providers.AllowProject:
		return green("✓ Allowed for this project")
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
		return green("✓ Answered: " + oneLine(strings.Join(answers, "; ")))
	}
	return green("✓ Allowed")
}
