package land

import (
	"context"
	"slices"
	"strings"

	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/xslices"
)

// link notes which other landings each member builds on: those of the tasks that it depends on, and those whose commits it has.
func (r *round) link(ctx context.Context, members []*member, live []*record) error {
	if len(live) < 2 {
		return nil
	}
	tips, err := r.tips(ctx)
	for _, m := range members {
		needed := wire.Dependencies(r.tasks, m.Branch)
		for _, other := range live {
			if other == m.record || other.Into != m.Into || other.State == wire.LandingLanded || other.Tidied || slices.Contains(m.After, other.ID) {
				continue
			}
			tip := tips[other.Branch]
			inside := tip != m.tip && slices.Contains(m.own, tip)
			dependedOn := slices.ContainsFunc(needed, func(t wire.Task) bool { return t.Branch == other.Branch })
			if (inside || dependedOn) && !waitsFor(other, m.ID, live) {
				m.After = append(m.After, other.ID)
			}
		}
	}
	return err
}

// waitsFor reports whether a landing comes after another, directly or not.
func waitsFor(r *record, id string, live []*record) bool {
	return slices.Contains(r.After, id) || slices.ContainsFunc(live, func(between *record) bool {
		return slices.Contains(r.After, between.ID) && waitsFor(between, id, live)
	})
}

func (r *round) tips(ctx context.Context) (map[string]string, error) {
	refs, err := r.repo.Refs(ctx, git.Heads)
	tips := map[string]string{}
	for _, ref := range refs {
		tips[strings.TrimPrefix(ref.Name, git.Heads)] = ref.Commit
	}
	return tips, err
}

// order puts each member after those that it builds on, and otherwise keeps their order.
// One that builds on a landing which is pending, and is no member, has to wait.
func order(members []*member, pending func(id string) bool) (ordered, waiting []*member) {
	placed := map[string]bool{}
	for waiting = slices.Clone(members); ; {
		i := slices.IndexFunc(waiting, func(m *member) bool {
			return !slices.ContainsFunc(m.After, func(id string) bool { return pending(id) && !placed[id] })
		})
		if i < 0 {
			return ordered, waiting
		}
		placed[waiting[i].ID], ordered = true, append(ordered, waiting[i])
		waiting = slices.Delete(waiting, i, i+1)
	}
}

// requireAccepted refuses a branch that holds the work of another task, which the user has cancelled or has not accepted.
func (r *round) requireAccepted(ctx context.Context, m *member) error {
	needed := wire.Dependencies(r.tasks, m.Branch)
	isNeeded := func(t wire.Task) bool {
		return slices.ContainsFunc(needed, func(n wire.Task) bool { return n.ID == t.ID })
	}
	doubtful := xslices.Filter(r.tasks, func(t wire.Task) bool {
		return t.Status != wire.TaskDone && t.Landed == nil && t.Branch != "" && t.Branch != m.Branch && (t.Status == wire.TaskCancelled || isNeeded(t))
	})
	if m.Options.IncludeUnaccepted || len(doubtful) == 0 {
		return nil
	}
	tips, err := r.tips(ctx)
	if err != nil {
		return err
	}
	for _, t := range doubtful {
		// Its own commits: not those of the accepted tasks that it builds on, which may be this one.
		others := slices.Clone(m.line.All())
		for _, before := range wire.Dependencies(r.tasks, t.Branch) {
			if tip := tips[before.Branch]; tip != "" && before.Branch != t.Branch && before.Status == wire.TaskDone {
				others = append(others, tip)
			}
		}
		inside := tips[t.Branch] == "" && isNeeded(t) && !t.StartedAt.IsZero() // nothing says any more which commits were its
		if tips[t.Branch] != "" {
			theirs, err := r.repo.Commits(ctx, []string{tips[t.Branch]}, others...)
			if err != nil {
				return err
			}
			inside = slices.ContainsFunc(theirs, func(commit string) bool { return slices.Contains(m.own, commit) })
		}
		if inside {
			return problem.UnacceptedWork.New("%s holds the work of %s (%s), whose status is %s; accept that task, or land both with --include-unaccepted",
				m.Branch, t.ID, t.Branch, t.Status)
		}
	}
	return nil
}
