package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
)

// reportLines is each item's list, task, check and diff.
func reportLines(r wire.Report) (lines []string) {
	for _, section := range r.Sections() {
		for _, item := range section.Items {
			item.CostUSD = nil
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s: %s %s", section.Title, item.TaskID, strings.Join(item.Facts(), ", "))))
		}
	}
	return lines
}

func TestReportOfANight(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	hook := newWebhook(t, func(r *http.Request) int {
		if calls.Add(1) == 1 { // the daemon is killed while it waits for this
			<-r.Context().Done()
			return http.StatusGatewayTimeout
		}
		return http.StatusOK
	})
	d := harness.Start(t, fmt.Sprintf("[notify]\nwebhook = %q\ntimeout = '1h'\non = ['report']", hook.URL))
	q := newShift(d, `check = 'if [ -e bad ] || [ -e a -a -e b ]; then seq 61; echo not ok 62; exit 1; fi'`)
	for _, prompt := range []string{"@write a text", "@write b text", "@write c text", "@write d text", "@write bad text", "@ask Which way?|A|B"} {
		q.add("Work", prompt)
	}
	q.set(harness.Fields{"enabled": true, "max_parallel": 6, "check_retries": 0})
	harness.Eventually(t, "the first call", func() bool { return calls.Load() == 1 })
	d.Restart()
	n := hook.next("report", "Needs you:\n• t6 Work", "agentd task retry t5", "t1 Work (check passed, 1 file +1 -0")
	equal(t, "the notification", []string{n.Title, n.URL}, []string{n.Project + ": 1 needs you, 1 failed, 4 ready", d.URL + "/"})

	q.Run("land", "t1", "t2").Exits(1, "landed", "failed", "not ok 62", "agentd land --log", "1 of 2 did not land")
	q.Git("merge", "--quiet", "--no-edit", q.task("t3").Branch) // by hand, which no task hears of
	q.Run("worktree", "rm", q.task("t4").Branch, "--force").OK()
	report := harness.Get[wire.Report](d, q.Route("/report"))
	equal(t, "the report", reportLines(report), []string{
		"Needs you: t6", "Failed: t5 check failed, 1 file +1 -0", "Failed: t2 check failed, 1 file +1 -0", "Ready: t4", "Landed: t1 check passed, 1 file +1 -0",
	})
	contains(t, "why the landing failed", report.Failed[1].Reason, "not ok 62")
	equal(t, "something was spent", report.Usage.Tokens() > 0 && report.Landed[0].CostUSD != nil, true)

	q.Run("land", "--log", report.Failed[1].Check.ID).OK("not ok 62")
	q.Run("report").OK("1 needs you, 2 failed, 1 ready, 1 landed", "Which way?", "not ok 62", "agentd land t4")

	later := harness.Get[wire.Report](d, q.Route("/report?since="+url.QueryEscape(time.Now().Add(time.Hour).Format(time.RFC3339))))
	equal(t, "a later period", fmt.Sprint(later.Summary(), "; ", later.Usage.Tokens()), "1 needs you, 2 failed, 1 ready; 0")
	d.Do("GET", "/projects/none/report", nil).Refused("unknown_project")
}
