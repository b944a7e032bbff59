package session

import (
	"fmt"
	"slices"
	"strings"
	"syscall"

	"agentd/daemon/system/keeper"
	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
)

// stopReason is why agentd ends a process. It is stored.
type stopReason string

const (
	byUser       stopReason = "user"
	withDaemon   stopReason = "daemon"
	parked       stopReason = "parked"
	replaced     stopReason = "replaced" // a new process takes over, or the conversation is rewritten
	resumeFailed stopReason = "resume_failed"
	starved      stopReason = "starved" // it wrote to a full disk
	failed       stopReason = "failed"  // an error entry already says why
)

const jobsEnded = "These background jobs ended with the agent's process"

// stop asks the process to end. The run closes when it has, and its last line is read.
func (a *actor) stop(reason stopReason) {
	r := a.run
	// The first reason holds, unless it would start another process behind the back of a user who wants none.
	if r.Stopping != "" && (r.Stopping != resumeFailed || reason != byUser) {
		return
	}
	r.Stopping, r.dirty = reason, true
	a.tellJobs(jobsEnded) // now, since an agent that exits lists them no more
	a.afterCommit(func() error {
		r.process.Stop()
		return nil
	})
}

// ending is what the end of a process means for its conversation.
type ending struct {
	outcome  providers.Outcome // of a turn that was running
	note     string            // for a system entry
	failure  string            // for an error entry
	resend   bool              // the agent cannot have read its messages
	byItself bool
	outage   bool // it went down with agentd or the machine
}

// exitFacts is what is known about the end of a process.
type exitFacts struct {
	keeper.Exit
	agent  string
	reason stopReason
	inTurn bool
	silent bool // it never wrote a byte
	unseen bool // it ended while no daemon was there
	stderr string
}

func (f exitFacts) ending() ending {
	const wakes = " A message wakes the session."
	stopped := ending{outcome: providers.Interrupted}
	switch {
	case f.reason == resumeFailed, f.reason == "" && f.Lost && f.silent && f.Error == "":
		stopped.resend = true
	case f.reason == failed:
		stopped.outcome = providers.Failed
	case f.reason == parked, f.reason == replaced:
	case f.reason == starved:
		stopped.note = "There is a gap here: " + f.agent + " wrote more than fitted on the full disk. " +
			"It was stopped, since a request or the end of its turn may be missing." + wakes
	case f.reason == withDaemon:
		stopped.note, stopped.outage = "Stopped with agentd."+wakes, true
	case f.Abandoned:
		stopped.outage = true
		stopped.note = "Stopped, because agentd was away for longer than orphan_after." + wakes
	case f.reason == byUser, f.Stopped:
		stopped.note = "Stopped." + wakes
	case f.Error != "":
		return ending{outcome: providers.Failed, byItself: true, failure: fmt.Sprintf("%s could not be started: %s", f.agent, f.Error)}
	case f.Lost:
		stopped.outage = true
		stopped.note = f.agent + "'s process was lost: the machine went down, or its keeper was killed." + wakes
	case f.wentDownWithTheMachine():
		stopped.outage = true
		stopped.note = f.how() + " while agentd was away." + wakes
	case f.Code == 0 && !f.inTurn:
		stopped.note, stopped.byItself = f.agent+" exited with code 0."+wakes, true
	default:
		return ending{outcome: providers.Failed, byItself: true, failure: f.describeFailure()}
	}
	return stopped
}

// wentDownWithTheMachine recognises a shutdown, whose signals may reach an agent before its keeper.
func (f exitFacts) wentDownWithTheMachine() bool {
	const caughtSIGTERM = 128 + int(syscall.SIGTERM)
	return f.unseen && (f.Signal == "SIGKILL" || f.Signal == "SIGTERM" || f.Code == caughtSIGTERM)
}

func (f exitFacts) how() string {
	if f.Signal != "" {
		return f.agent + " was killed by " + f.Signal
	}
	return fmt.Sprintf("%s exited with code %d", f.agent, f.Code)
}

func (f exitFacts) describeFailure() string {
	text := f.how()
	if f.inTurn {
		text += " before its turn was over"
	}
	if f.stderr == "" {
		return text + ". Send a message to try again."
	}
	return text + ": " + f.stderr
}

// closeRun ends all that the process left open. Its output has been read to the end.
func (a *actor) closeRun() {
	r := a.run
	facts := a.readLastWords()
	end := facts.ending()
	a.Log.Info("agent ended", "session", a.id, "run", r.id, "code", facts.Code, "signal", facts.Signal, "reason", r.Stopping)

	a.closeEntries(anyEntry)
	if r.Stopping == "" {
		a.tellJobs(jobsEnded)
	}
	if end.failure != "" {
		a.fail(CodeAgentFailed, end.failure)
	}
	unread := "the agent's process ended before it read the message"
	// A daemon that died before it had spawned the process made no attempt.
	if attempted := !facts.unseen || !facts.Lost || facts.Error != ""; end.resend && a.resendUnread(unread, attempted) {
		a.state.Turn = nil // it never began
	} else {
		a.failMessages(wire.MessageSent, unread)
	}
	if a.state.Turn != nil {
		a.endTurn(providers.TurnEnded{Outcome: end.outcome})
	}
	a.spendAccrued() // by sub-agents that outlived their turn
	if end.note != "" {
		note := providers.Entry{Type: providers.System, Code: CodeStopped, Content: end.note}
		if end.outage {
			note.Reason = ReasonOutage
		}
		a.add(note)
	}
	if end.byItself {
		a.batch.hints = append(a.batch.hints, []byte(`{"finished":true}`))
	}

	a.recordProcessGone()
	a.run, a.Jobs = nil, nil
	r.release()
	a.batch.sync = true // the folder is the only other copy
	a.save(func(tx *store.Tx) error { return tx.DeleteRun(a.ID) })
	a.afterCommit(func() error {
		if err := r.process.Remove(); err != nil {
			a.Log.Warn("cannot remove a run folder", "session", a.id, "error", err)
		}
		return nil
	})
}

// readLastWords gives the machine the unfinished last line and the exit, and gathers the facts.
func (a *actor) readLastWords() exitFacts {
	r := a.run
	f := exitFacts{Exit: r.process.Exit(), agent: r.Agent, unseen: r.endedUnseen, stderr: strings.TrimSpace(r.process.Stderr())}
	if r.startErr != nil {
		f.Error = r.startErr.Error()
	}
	if a.starvedRun == r.id {
		r.Stopping = starved
	}
	rest := r.unfinishedLine()
	f.silent = r.cursor == 0 && len(rest) == 0
	if r.Stopping == "" && !f.Stopped && !f.Abandoned {
		if len(rest) > 0 {
			a.take(a.decodeSafely(rest))
		}
		if !f.Lost && f.Error == "" {
			a.take(r.Machine.Exited(f.Code, f.stderr))
			a.suspectMemory(f)
		}
	}
	f.reason, f.inTurn = r.Stopping, a.state.Turn != nil
	return f
}

// suspectMemory handles a process that ended by itself before it had opened a conversation. A record that
// crashes its reader would do so at every wake, so a replay is tried. If that ends alike, the record was not the cause.
func (a *actor) suspectMemory(f exitFacts) {
	r, m := a.run, &a.state.Memory
	switch {
	case r.NativeID != "" || r.Stopping != "" || m.NativeID == "" || a.Ephemeral || f.wentDownWithTheMachine():
	case !r.Resumed:
		m.Lost = ""
	case slices.ContainsFunc(a.messages, inState(wire.MessageSent)):
		m.Lost = f.how() + " while it resumed its own record"
		if f.stderr != "" {
			m.Lost += " (" + headline(f.stderr, 300) + ")"
		}
		r.Stopping = resumeFailed
	}
}

func (r *run) unfinishedLine() []byte {
	if r.reader == nil {
		return nil
	}
	return r.reader.Rest()
}

// giveUpOnStart ends an agent that never spoke its protocol, as when it asks something in plain text.
func (a *actor) giveUpOnStart() {
	r := a.run
	said := strings.TrimSpace(r.FirstDamage + prefix(string(r.unfinishedLine()), damageShown) + "\n" + r.process.Stderr())
	if said != "" {
		said = " It said:\n" + said
	}
	a.fail(CodeStartTimeout, fmt.Sprintf("%s did not start its protocol within %s; run it once in a terminal to see what it needs.%s",
		r.Agent, a.Config.StartTimeout, said))
	a.stop(failed)
}
