package session

import (
	"cmp"
	"errors"

	"github.com/google/uuid"

	"agentd/daemon/config"
	"agentd/daemon/session/record"
	"agentd/daemon/session/run"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
	"agentd/providers"
	"agentd/store"
)

// dispatch moves the next message one step towards the agent, and reports whether there is more to commit.
func (a *actor) dispatch() (bool, error) {
	inTurn := a.rec.State.Turn != nil
	next := record.NextMessage(a.messages, inTurn)
	if a.mgr.draining.Load() || a.rec.State.Paused && !inTurn || inTurn && a.rec.State.Turn.Preface || next != nil && next.Held {
		next = nil
	}
	if a.gate != nil && (inTurn || a.gate.message != next) {
		a.closeGate()
		return true, nil
	}
	switch {
	case next == nil || a.run != nil && a.run.Stopping != "":
		return false, nil
	case inTurn:
		if protocol, _ := a.mgr.Agents.Protocol(a.run.Protocol); !protocol.Capabilities().Steer {
			return false, nil
		}
		return true, a.send(next, nil, true)
	case len(a.rec.State.Ended) > 0:
		return false, nil
	case a.gate == nil:
		a.openGate(next)
		return false, nil
	case !a.gate.known.finished:
		return false, nil
	}
	err := a.gate.known.err
	if err == nil {
		err = a.startTurn(next, a.gate.known.checkout)
	}
	if _, isFault := errors.AsType[*store.FaultError](err); isFault || a.mgr.ctx.Err() != nil {
		return false, cmp.Or(err, errClosing)
	} else if err != nil {
		a.fail(cmp.Or(problem.Code(err), CodeNotSent), err.Error())
		a.move(next, wire.MessageFailed, err.Error())
	}
	return true, nil
}

// startTurn sends a message that has passed its gate, to a new process if need be.
func (a *actor) startTurn(m *record.Message, checkout workspace.Checkout) error {
	a.rec.Branch, a.rec.Place = cmp.Or(checkout.Branch, a.rec.Branch), cmp.Or(checkout.Place, wire.Host)
	if a.run == nil {
		return a.wake(m, checkout)
	}
	relaunch, err := a.reconfigure()
	if err != nil {
		return err
	}
	if relaunch {
		a.stop(run.Replaced) // the gate stays open, so the message goes to the next process
		return nil
	}
	var history []providers.Entry
	if a.run.NeedsReplay {
		if history, err = a.history(); err != nil {
			return err
		}
	}
	return a.send(m, history, false)
}

// wake starts a process that remembers the conversation: from its own record, or else from a replay.
func (a *actor) wake(m *record.Message, checkout workspace.Checkout) error {
	reason := record.ReplayReason(a.rec.State.Memory, a.rec.Agent, a.mgr.Config.Resume == config.ResumeReplay)
	if reason == "" {
		resume, taken := a.rec.State.Memory.Resume, a.openElsewhere()
		resume.Fork = resume.Fork || taken
		if err := a.launch(checkout, resume); err != nil {
			return err
		}
		if taken {
			a.entries.Note(CodeOpenElsewhere, "This conversation is still open in a terminal, so it goes on here as a fork. "+
				"What is said there from now on becomes a session of its own.")
		}
		return a.send(m, nil, false)
	}
	history, err := a.history()
	if err != nil {
		return err
	}
	if err := a.launch(checkout, providers.Resume{}); err != nil {
		return err
	}
	if len(history) > 0 {
		a.run.NeedsReplay = true
		a.entries.Note(CodeReplayed, "Woke "+a.rec.Agent+" with a replay of the conversation, because "+reason+".")
	}
	return a.send(m, history, false)
}

func (a *actor) send(m *record.Message, history []providers.Entry, steer bool) error {
	out := providers.Message{ID: uuid.NewString(), Text: m.Content, Steer: steer}
	if m.ImageCount > 0 {
		images, err := store.Get(a.mgr.ctx, a.mgr.Store, func(tx *store.Tx) ([]byte, error) { return tx.MessageImages(a.id, m.ID) })
		if err != nil {
			return err
		}
		if err := wire.Decode(images, &out.Images); err != nil {
			return err
		}
	}
	if m.Index == nil { // a message that is sent again keeps its one entry
		m.Index = new(a.entries.Add(providers.Entry{Type: providers.User, ID: m.ID, Content: m.Content, Images: out.Images}))
	}
	m.Attempt, m.Attempts, m.Replays = out.ID, m.Attempts+1, len(history) > 0
	a.move(m, wire.MessageSent, "")
	a.rec.State.Failure = ""
	a.beginTurn(m.ID, *m.Index)
	if m.Replays {
		a.rec.State.Turn.Replays, a.rec.State.Turn.Preface = true, providers.IsCommand(m.Content)
		if a.rec.State.Turn.Preface {
			out.Text, out.Images = providers.Preface, nil
		}
		out.Text = providers.Replay(history, out.Text)
	}
	a.applyStep(a.run.Machine.Send(out))
	return nil
}

// sendAfterPreface sends the turn's own message, now that the agent has read the replay.
func (a *actor) sendAfterPreface() error {
	running := a.rec.State.Turn
	m := a.messageByID(running.MessageID)
	if m == nil || m.State != wire.MessageSent {
		return errors.New("the agent did not take the replay of the conversation; send the message again")
	}
	a.entries.Close(isReplyText)
	a.delivered(m)
	running.Replays, running.Preface = false, false
	m.Attempts-- // both prompts are one attempt
	return a.send(m, nil, false)
}

func (a *actor) history() ([]providers.Entry, error) {
	return store.Get(a.mgr.ctx, a.mgr.Store, func(tx *store.Tx) ([]providers.Entry, error) { return a.entries.History(tx, a.messages) })
}
