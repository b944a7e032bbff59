package session

import (
	"cmp"
	"errors"

	"github.com/google/uuid"

	"agentd/daemon/config"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
	"agentd/providers"
	"agentd/store"
)

// dispatch moves the next message one step towards the agent, and reports whether there is more to commit.
func (a *actor) dispatch() (bool, error) {
	inTurn := a.state.Turn != nil
	next := nextMessage(a.messages, inTurn)
	if a.draining.Load() || a.state.Paused && !inTurn || inTurn && a.state.Turn.Preface {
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
		if protocol, _ := a.Agents.Protocol(a.run.Protocol); !protocol.Capabilities().Steer {
			return false, nil
		}
		return true, a.send(next, nil, true)
	case len(a.state.Ended) > 0:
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
	if _, isFault := errors.AsType[*store.FaultError](err); isFault || a.ctx.Err() != nil {
		return false, cmp.Or(err, errClosing)
	} else if err != nil {
		a.fail(cmp.Or(problem.Code(err), CodeNotSent), err.Error())
		a.move(next, wire.MessageFailed, err.Error())
	}
	return true, nil
}

// startTurn sends a message that has passed its gate, to a new process if need be.
func (a *actor) startTurn(m *message, checkout workspace.Checkout) error {
	a.Branch = cmp.Or(checkout.Branch, a.Branch)
	if a.run == nil {
		return a.wake(m, checkout)
	}
	relaunch, err := a.reconfigure()
	if err != nil {
		return err
	}
	if relaunch {
		a.stop(replaced) // the gate stays open, so the message goes to the next process
		return nil
	}
	var history []providers.Entry
	if a.run.OwesReplay {
		if history, err = a.history(); err != nil {
			return err
		}
	}
	return a.send(m, history, false)
}

// wake starts a process that remembers the conversation: from its own record, or else from a replay.
func (a *actor) wake(m *message, checkout workspace.Checkout) error {
	reason := replayReason(a.state.Memory, a.Agent, a.Config.Resume == config.ResumeReplay)
	if reason == "" {
		resume, taken := a.state.Memory.Resume, a.openElsewhere()
		resume.Fork = resume.Fork || taken
		if err := a.launch(checkout, resume); err != nil {
			return err
		}
		if taken {
			a.note(CodeOpenElsewhere, "This conversation is still open in a terminal, so it goes on here as a fork. "+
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
		a.run.OwesReplay = true
		a.note(CodeReplayed, "Woke "+a.Agent+" with a replay of the conversation, because "+reason+".")
	}
	return a.send(m, history, false)
}

func (a *actor) send(m *message, history []providers.Entry, steer bool) error {
	out := providers.Message{ID: uuid.NewString(), Text: m.Content, Steer: steer}
	if m.ImageCount > 0 {
		images, err := store.Get(a.ctx, a.Store, func(tx *store.Tx) ([]byte, error) { return tx.MessageImages(a.ID, m.ID) })
		if err != nil {
			return err
		}
		if err := wire.Decode(images, &out.Images); err != nil {
			return err
		}
	}
	if m.Index == nil { // a message that is sent again keeps its one entry
		m.Index = new(a.add(providers.Entry{Type: providers.User, ID: m.ID, Content: m.Content, Images: out.Images}))
	}
	m.Attempt, m.Attempts, m.Replays = out.ID, m.Attempts+1, len(history) > 0
	a.move(m, wire.MessageSent, "")
	a.state.Failure = ""
	a.beginTurn(m.ID, *m.Index)
	if m.Replays {
		a.state.Turn.Replays, a.state.Turn.Preface = true, providers.IsCommand(m.Content)
		if a.state.Turn.Preface {
			out.Text, out.Images = providers.Preface, nil
		}
		out.Text = providers.Replay(history, out.Text)
	}
	a.take(a.run.Machine.Send(out))
	return nil
}

// sendAfterPreface sends the turn's own message, now that the agent has read the replay.
func (a *actor) sendAfterPreface() error {
	running := a.state.Turn
	m := a.messageByID(running.MessageID)
	if m == nil || m.State != wire.MessageSent {
		return errors.New("the agent did not take the replay of the conversation; send the message again")
	}
	a.closeEntries(isReplyText)
	a.delivered(m)
	running.Replays, running.Preface = false, false
	m.Attempts-- // both prompts are one attempt
	return a.send(m, nil, false)
}
