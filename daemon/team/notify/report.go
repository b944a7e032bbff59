package notify

import (
	"context"
	"fmt"
	"strings"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
)

const maxReport = 1500 // characters

// QueueRested has a project's report sent.
func (s *Service) QueueRested(projectID string) {
	s.rested.Store(projectID, time.Now().UTC())
	for _, reports := range s.reports {
		reports.Add(projectID)
	}
}

func (h hook) sendReport(ctx context.Context, projectID string) error {
	project, err := h.Workspace.Project(ctx, projectID)
	var report wire.Report
	if err == nil {
		report, err = h.Report(ctx, projectID, time.Time{})
	}
	if problem.Code(err) != "" {
		return nil // the project is gone
	} else if err != nil {
		return err
	}
	rested, _ := h.rested.Load(projectID) // so that a second try has the same id, and tries end
	n := Notification{Event: config.OnReport, Time: rested.(time.Time), URL: h.URL + "/", Project: project.Name}
	n.ID = fmt.Sprintf("%s-report-%d", projectID, n.Time.UnixMilli())
	n.setText(project.Name+": "+report.Summary(), reportLines(report), maxReport)
	return h.send(ctx, n)
}

// reportLines gives each item a line, with what calls for the user first, since the end may be cut.
func reportLines(report wire.Report) string {
	const maxTitle, maxReason = 60, 120
	var lines []string
	for _, section := range report.Sections() {
		lines = append(lines, section.Title+":")
		for _, item := range section.Items {
			line := "• " + strings.TrimSpace(item.TaskID+" "+quote.Excerpt(quote.Line(item.Title), maxTitle))
			if facts := item.Facts(); len(facts) > 0 {
				line += " (" + strings.Join(facts, ", ") + ")"
			}
			if item.Reason != "" {
				line += ": " + quote.Excerpt(quote.Line(item.Reason), maxReason)
			}
			if item.Next != "" {
				line += " → " + item.Next
			}
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}
