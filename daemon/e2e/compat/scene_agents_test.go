package compat

import (
	"fmt"
	"slices"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/providers"
)

var realAgents = []string{"claude", "codex"}

// playAgents leaves each real CLI in the middle of two turns, each with messages queued behind it.
// In one it waits for an approval, and in the other it has written on without a daemon.
func playAgents(d *harness.Daemon, p *harness.Project) answers {
	var routes []string
	for _, agent := range realAgents {
		asking := p.Session(agent, harness.Fields{"branch": agent + "-asking"})
		talking := p.Session(agent, harness.Fields{"branch": agent + "-talking"})
		asking.Send("@think about quince @then " + grantedTag(agent))
		talking.Send("@say quince")
		asking.Answer(asking.Approval(), providers.AllowSession)
		asking.Finish()
		p.Git("tag", "--delete", "granted-"+agent) // for the queued message to make again
		talking.Finish()

		asking.Send("@escalate git update-ref refs/tags/unanswered HEAD")
		talking.Send("@hold gate @then @say " + unreadReply + " @then @hold never")
		request, open := asking.Approval(), talking.AwaitEntry(providers.Assistant, "before")
		asking.Send("@recall quince")
		asking.Send(grantedTag(agent))
		talking.Send("@recall quince")
		routes = append(routes,
			asking.Route(fmt.Sprint("/entries?before=", request.Index+1)),
			talking.Route(fmt.Sprint("/entries?before=", open.Index)),
		)
	}
	answered := ask(d, routes...)
	d.Kill()
	d.Model.Release("gate")
	awaitOutput(d, len(realAgents), `(?s)"`+unreadReply+`".*"before".*\n`)
	return answered
}

func grantedTag(agent string) string { return "@escalate git tag --force granted-" + agent }

// checkAgents wakes each session by replay, since the CLIs' own records hold their prompts and are not kept.
func checkAgents(d *harness.Daemon, _ gittest.Dir) {
	for _, agent := range realAgents {
		harness.Need(d.T, agent)
		asking, talking := on(d, agent+"-asking"), on(d, agent+"-talking")
		wantTurn(d, asking, providers.Succeeded, "done")
		if request := wantTurn(d, asking, providers.Interrupted).Of(providers.ApprovalRequest).Last(); request.Decision != providers.Withdrawn {
			d.T.Errorf("%s's open request is %q, want it withdrawn", agent, request.Decision)
		}
		wantTurn(d, asking, providers.Succeeded, "recall:yes")
		wantTurn(d, asking, providers.Succeeded, "done") // it would wait for ever without its grant

		wantTurn(d, talking, providers.Succeeded, "quince")
		wantTurn(d, talking, providers.Interrupted, "before after", unreadReply, "before")
		wantTurn(d, talking, providers.Succeeded, "recall:yes")
	}
	if tags := d.Root.At("shop").Git("tag"); tags != "granted-claude\ngranted-codex" {
		d.T.Errorf("the tags are %q, want those that the granted commands make", tags)
	}
}

// wantTurn waits for the session's next turn, which must end so and have just these replies.
func wantTurn(d *harness.Daemon, s *harness.Session, outcome providers.Outcome, replies ...string) harness.Entries {
	d.T.Helper()
	turn := s.Finish()
	if turn.Outcome() != outcome || !slices.Equal(turn.Of(providers.Assistant).Contents(), replies) || len(turn.Of(providers.Error)) > 0 {
		d.T.Errorf("want the outcome %s, the replies %q and no error, but the turn is %v", outcome, replies, turn)
	}
	return turn
}
