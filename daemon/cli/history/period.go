package history

import (
	"context"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/wire/route"
)

// scope is the flags that narrow history down to a period, a project or a session.
type scope struct {
	since, until app.TimeFlag
	here         bool
	session      string
}

func (s *scope) addFlags(cmd *cobra.Command) {
	s.until.EndOfDay = true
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
