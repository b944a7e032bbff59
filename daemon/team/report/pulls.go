package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/wire"
)

// addPulls lists the pull requests that need the user, those that wait for their merge, and those that have had it.
func (s *sorter) addPulls() {
	for _, pull := range s.pulls {
		name := cmp.Or(pull.TaskID, pull.SessionID)
		i := &item{ReportItem: wire.ReportItem{
			Kind: wire.ReportPull, TaskID: pull.TaskID, SessionID: pull.SessionID, Branch: pull.Branch, Into: pull.Base, Commit: pull.Commit,
			At: pull.UpdatedAt, Pull: &pull, Next: "agentd pr show " + name,
		}}
		below := slices.IndexFunc(s.pulls, func(other wire.PullRequest) bool { return other.Branch == pull.Base })
		switch task := s.task(func(t wire.Task) bool { return t.ID == pull.TaskID }); {
		case pull.State == wire.PullMerged && below >= 0 && task.Status == wire.TaskDone && task.Landed == nil:
			if s.pulls[below].State == wire.PullOpen {
				i.Reason = fmt.Sprintf("it lands with #%d", s.pulls[below].Number)
				s.add(&s.proposed, i)
			}
		case pull.State == wire.PullMerged && !pull.UpdatedAt.Before(s.since):
			s.landed = append(s.landed, s.describe(i))
		case pull.State != wire.PullOpen, task.Status.Open() && task.Status != wire.TaskInReview, task.Status == wire.TaskFailed:
		case pull.NeedsUser() && !s.putAway(pull.SessionID):
			i.Need, i.Reason = wire.NeedPull, cmp.Or(pull.Reason, strings.Join(pull.Facts(), ", "))
			if pull.Reason == "" && pull.Unsent > 0 {
				i.Next = "agentd pr comments " + name
			} else if pull.Reason == "" {
				i.Next = "agentd pr follow " + name
			}
			s.add(&s.needsYou, i)
		case task.Status != wire.TaskInReview:
			i.Reason = cmp.Or(pull.Fault, pull.Reason)
			s.add(&s.proposed, i)
		}
	}
}
