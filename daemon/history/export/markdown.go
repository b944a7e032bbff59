package export

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/quote"
	"agentd/providers"
)

// Markdown writes a session for people to read, without what a rewind has undone.
func (x *Service) Markdown(ctx context.Context, s wire.Session, w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "# %s\n\n%s in %s, from %s\n", quote.Line(cmp.Or(s.Title, s.ID)), s.Agent,
		quote.Span(cmp.Or(s.Branch, s.Cwd)), s.CreatedAt.Format(time.RFC3339))
	speaker := ""
	for data, err := range x.entries(ctx, s) {
		var e providers.Entry
		if err == nil {
			err = json.Unmarshal(data, &e)
		}
		if err != nil {
			return err
		}
		text := markdownOf(settled(e))
		if e.Undone || text == "" {
			continue
		}
		if next := speakerOf(e); next != "" && next != speaker {
			speaker = next
			fmt.Fprintf(out, "\n## %s\n", speaker)
		}
		if e.ParentID != "" {
			text = quoted(text)
		}
		fmt.Fprintf(out, "\n%s\n", text)
	}
	return out.Flush()
}

func speakerOf(e providers.Entry) string {
	switch {
	case e.Type == providers.System || e.Type == providers.Error || e.Type == providers.TurnEnd:
		return ""
	case e.Type == providers.User && e.ParentID == "":
		return "User"
	}
	return "Agent"
}

func markdownOf(e providers.Entry) string {
	switch e.Type {
	case providers.User:
		return strings.TrimSpace(e.Content + strings.Repeat("\n\n*(an image)*", len(e.Images)))
	case providers.Assistant:
		return strings.TrimSpace(e.Content)
	case providers.Thinking:
		return quoted("*Thinking:* " + e.Content)
	case providers.ToolUse:
		return "**" + quote.Line(e.Tool) + "**" + details(e)
	case providers.ToolResult:
		return quote.Block("", e.Output)
	case providers.ApprovalRequest:
		return fmt.Sprintf("**Asked about a %s: %s** %s", strings.ReplaceAll(string(e.Kind), "_", " "), e.Decision, quote.Line(e.Message)) + details(e)
	case providers.System:
		return quoted(e.Content)
	case providers.Error:
		return quoted("**Error:** " + e.Content)
	case providers.TurnEnd:
		return turnSummary(e)
	}
	return ""
}

func details(e providers.Entry) string {
	var blocks []string
	for _, change := range e.Changes {
		blocks = append(blocks, quote.Span(change.Path), quote.Block("diff", change.Diff))
	}
	for _, todo := range e.Todos {
		blocks = append(blocks, fmt.Sprintf("- %s (%s)", quote.Line(todo.Text), todo.Status))
	}
	for _, q := range e.Questions {
		blocks = append(blocks, fmt.Sprintf("- %s **%s**", quote.Line(q.Question), quote.Line(strings.Join(e.Answers[q.ID], ", "))))
	}
	if said := cmp.Or(quote.Block("sh", e.Command), e.Plan); said != "" {
		blocks = append(blocks, said)
	} else if len(blocks) == 0 {
		blocks = []string{quote.Block("json", string(e.Input))}
	}
	return "\n\n" + strings.Join(blocks, "\n\n")
}

func turnSummary(e providers.Entry) string {
	summary := fmt.Sprintf("*Turn ended: %s, after %s", e.Outcome, time.Duration(e.DurationMS)*time.Millisecond)
	if e.Usage != nil && e.Usage.CostUSD != nil {
		summary += fmt.Sprintf(", $%.4f", *e.Usage.CostUSD)
	}
	return summary + "*"
}

func quoted(text string) string {
	return "> " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n> ")
}
