package watch

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

// AwaitLandings shows each step of some landings, and leaves them as they ended. The overview has a landing until its clean-up is done too.
func AwaitLandings(ctx context.Context, a *app.App, landings []wire.Landing) (err error) {
	shown := map[string]string{}
	for live, err := range client.Members(ctx, a.Daemon, wire.Landings) {
		if err != nil {
			return err
		} else if live == nil {
			a.Notes.Linef("%s", render.Yellow(offlineNote))
			continue
		}
		going := false
		for i, l := range landings {
			if now, listed := live[l.ID]; listed {
				landings[i], going = now, true
				if step := LandingStep(now); step != shown[l.ID] && now.State.Live() {
					shown[l.ID] = step
					a.Notes.Linef("%s %s", render.Bold(now.Branch+":"), step)
				}
			}
		}
		if !going {
			break
		}
	}
	for i := 0; i < len(landings) && err == nil; i++ {
		landings[i], err = client.Persist(ctx, a.Daemon, route.GetLanding, route.On(landings[i].ID))
	}
	return err
}

// LandingName is what a user calls the work of a landing.
func LandingName(l wire.Landing) string { return cmp.Or(l.TaskID, render.ShortID(l.SessionID)) }

// LandingStep says in one line how far a landing is.
func LandingStep(l wire.Landing) string {
	reason, _, _ := strings.Cut(l.Reason, "\n")
	reason = strings.TrimSuffix(reason, ":") // what follows is not shown
	switch {
	case l.State == wire.LandingFixing:
		reason, _, _ = strings.Cut(reason, "; ") // the advice that follows is taken already
		return fmt.Sprintf("back with its agent (`agentd attach %s`): %s", LandingName(l), reason)
	case reason != "":
		return fmt.Sprintf("%s, %s", l.State, reason)
	}
	return string(l.State)
}
