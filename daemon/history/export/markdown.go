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
	fmt.Fprintf(out, "# %s\n\n%s in %s, from %s\n", inline(cmp.Or(s.Title, s.ID)), inline(s.Agent),
		quote.Span(quote.Plain(cmp.Or(s.Branch, s.Cwd))), s.CreatedAt.Format(time.RFC3339))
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
		return strings.TrimSpace(prose(e.Content) + strings.Repeat("\n\n*(an image)*", len(e.Images)))
	case providers.Assistant:
		return prose(e.Content)
	case providers.Thinking:
		return quoted(prose("*Thinking:* " + e.Content))
	case providers.ToolUse:
		return "**" + inline(e.Tool) + "**" + details(e)
	case providers.ToolResult:
		return code("", e.Output)
	case providers.ApprovalRequest:
		return fmt.Sprintf("**Asked about a %s: %s** %s", strings.ReplaceAll(string(e.Kind), "_", " "), e.Decision, inline(e.Message)) + details(e)
	case providers.System:
		return quoted(prose(e.Content))
	case providers.Error:
		return quoted(prose("**Error:** " + e.Content))
	case providers.TurnEnd:
		return turnSummary(e)
	}
	return ""
}

func details(e providers.Entry) string {
	var blocks []string
	for _, change := range e.Changes {
		blocks = append(blocks, quote.Span(quote.Plain(change.Path)), code("diff", change.Diff))
	}
	for _, todo := range e.Todos {
		blocks = append(blocks, fmt.Sprintf("- %s (%s)", inline(todo.Text), inline(todo.Status)))
	}
	for _, q := range e.Questions {
		blocks = append(blocks, fmt.Sprintf("- %s **%s**", inline(q.Question), inline(strings.Join(e.Answers[q.ID], ", "))))
	}
	if said := cmp.Or(code("sh", e.Command), prose(e.Plan)); said != "" {
		blocks = append(blocks, said)
	} else if len(blocks) == 0 {
		blocks = []string{code("json", string(e.Input))}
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

// code cleans first, since that can join two runs of backticks.
func code(language, text string) string { return quote.Block(language, quote.Plain(text)) }
