package history

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"agentd/daemon/wire/route"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
)

// timeFlag is a flag that takes a date, a time, or an age such as 7d.
type timeFlag struct {
	time.Time
	endOfDay bool // a date means all of that day
}

func (m *timeFlag) Type() string { return "string" }

func (m *timeFlag) String() string {
	if m.IsZero() {
		return ""
	}
	return m.Format(time.RFC3339)
}

func (m *timeFlag) Set(text string) (err error) {
	if m.Time, err = time.ParseInLocation(time.DateOnly, text, time.Local); err == nil {
		if m.endOfDay {
			m.Time = m.AddDate(0, 0, 1)
		}
	} else if days, err := strconv.Atoi(strings.TrimSuffix(text, "d")); err == nil && days >= 0 && strings.HasSuffix(text, "d") {
		m.Time = time.Now().AddDate(0, 0, -days)
	} else if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		m.Time = time.Now().Add(-age)
	} else if m.Time, err = time.Parse(time.RFC3339, text); err != nil {
		return errors.New("give a date such as 2026-03-01, an age such as 7d or 12h, or an RFC 3339 time")
	}
	return nil
}

// scope is the flags that narrow history down to a period, a project or a session.
type scope struct {
	since, until timeFlag
	here         bool
	session      string
}

func (s *scope) addFlags(cmd *cobra.Command) {
	s.until.endOfDay = true
	cmd.Flags().Var(&s.since, "since", "only from `WHEN` on: a date, or an age such as 7d")
	cmd.Flags().Var(&s.until, "until", "only up to `WHEN`, that day included")
	cmd.Flags().BoolVar(&s.here, "here", false, "only in the current repository")
	cmd.Flags().StringVar(&s.session, "session", "", "only in this `SESSION`")
}

// scopeQuery resolves the names in a scope.
func scopeQuery(ctx context.Context, a *app.App, s *scope) (route.UsageQuery, error) {
	query := route.UsageQuery{Since: s.since.Time, Until: s.until.Time}
	if s.here {
		p, err := a.NamedProject(ctx, nil)
		if err != nil {
			return query, err
		}
		query.ProjectID = p.ID
	}
	if s.session == "" {
		return query, nil
	}
	named, err := a.Session(ctx, s.session)
	query.SessionID = named.ID
	return query, err
}
