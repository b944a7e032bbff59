package notify

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/store"
)

const maxReport = 1500 // characters

// owedReport is stored for each hook when a queue comes to rest, until that has been sent it.
type owedReport struct {
	ProjectID string    `json:"project_id"`
	At        time.Time `json:"at"` // so that a second try has the same id, and tries end
}

func (h hook) reportIntent() string { return "report-" + h.name }

func (h hook) wantsReports() bool { return h.configured && h.Config.Wants(config.OnReport) }

// OweReport stores that a project's report is to be sent, in place of any that is still unsent. Call SendReports afterwards.
func (s *Service) OweReport(tx *store.Tx, projectID string) (err error) {
	doc := wire.EncodeString(owedReport{projectID, store.Now()})
	for kind := range s.reports {
		err = errors.Join(err, tx.PutIntent(kind, projectID, doc))
	}
	return err
}

// SendReports has the reports sent that are owed.
func (s *Service) SendReports() {
	for _, job := range s.reports {
		job.Wake()
	}
}

// sendReports also drops those of a hook that no longer wants them.
func (h hook) sendReports(ctx context.Context) error {
	owed, err := store.Get(ctx, h.Store, func(tx *store.Tx) ([]owedReport, error) {
		return store.DecodeAll[owedReport](tx.Intents(h.reportIntent(), ""))
	})
	for _, o := range owed {
		var failure error
		if h.wantsReports() {
			failure = h.sendReport(ctx, o.ProjectID, o.At)
		}
		if failure == nil {
			failure = h.Store.Write(ctx, func(tx *store.Tx) error { return h.settle(tx, o) })
		}
		err = errors.Join(err, failure)
	}
	return err
}

// settle forgets a report, unless the queue has come to rest again meanwhile.
func (h hook) settle(tx *store.Tx, sent owedReport) error {
	now, err := store.DecodeAll[owedReport](tx.Intents(h.reportIntent(), sent.ProjectID))
	if err != nil || len(now) == 0 || !now[0].At.Equal(sent.At) {
		return err
	}
	return tx.DeleteIntent(h.reportIntent(), sent.ProjectID)
}

func (h hook) sendReport(ctx context.Context, projectID string, rested time.Time) error {
	project, err := h.Workspace.Project(ctx, projectID)
	var report wire.Report
	if err == nil {
		report, err = h.Report(ctx, projectID, time.Time{})
	}
	if err != nil {
		return problem.Ignore(err) // the project is gone
	}
	n := Notification{Event: config.OnReport, Time: rested, URL: h.URL + "/", Project: project.Name}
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
