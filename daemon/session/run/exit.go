package run

import (
	"fmt"
	"syscall"

	"agentd/daemon/system/keeper"
	"agentd/providers"
)

// StopReason is why agentd ends a process. It is stored.
type StopReason string

// The reasons.
const (
	ByUser       StopReason = "user"
	WithDaemon   StopReason = "daemon"
	Parked       StopReason = "parked"
	Replaced     StopReason = "replaced" // a new process takes over, or the conversation is rewritten
	ResumeFailed StopReason = "resume_failed"
	DiskFull     StopReason = "starved" // it wrote to a full disk
	Failed       StopReason = "failed"  // an error entry already says why
)

// Verdict is what the end of a process means for its conversation.
type Verdict struct {
	Outcome  providers.Outcome // of a turn that was running
	Note     string            // for a system entry
	Failure  string            // for an error entry
	Resend   bool              // the agent cannot have read its messages
	ByItself bool
	Outage   bool // it went down with agentd or the machine
}

// ExitFacts is what is known about the end of a process.
type ExitFacts struct {
	keeper.Exit
	Agent  string
	Reason StopReason
	InTurn bool
	Silent bool // it never wrote a byte
	Unseen bool // it ended while no daemon was there
	Stderr string
}

// Verdict decides what the exit means.
func (f ExitFacts) Verdict() Verdict {
	const wakes = " A message wakes the session."
	stopped := Verdict{Outcome: providers.Interrupted}
	switch {
	case f.Reason == ResumeFailed, f.Reason == "" && f.Lost && f.Silent && f.Error == "":
		stopped.Resend = true
	case f.Reason == Failed:
		stopped.Outcome = providers.Failed
	case f.Reason == Parked, f.Reason == Replaced:
	case f.Reason == DiskFull:
		stopped.Note = "There is a gap here: " + f.Agent + " wrote more than fitted on the full disk. " +
			"It was stopped, since a request or the end of its turn may be missing." + wakes
	case f.Reason == WithDaemon:
		stopped.Outage, stopped.Note = true, "Stopped with agentd."+wakes
	case f.Abandoned:
		stopped.Outage, stopped.Note = true, "Stopped, because agentd was away for longer than orphan_after."+wakes
	case f.Reason == ByUser, f.Stopped:
		stopped.Note = "Stopped." + wakes
	case f.Error != "":
		return Verdict{Outcome: providers.Failed, ByItself: true, Failure: fmt.Sprintf("%s could not be started: %s", f.Agent, f.Error)}
	case f.Lost:
		stopped.Outage, stopped.Note = true, f.Agent+"'s process was lost: the machine went down, or its keeper was killed."+wakes
	case f.ByShutdown():
		stopped.Outage, stopped.Note = true, f.How()+" while agentd was away."+wakes
	case f.Code == 0 && !f.InTurn:
		stopped.Note, stopped.ByItself = f.Agent+" exited with code 0."+wakes, true
	default:
		return Verdict{Outcome: providers.Failed, ByItself: true, Failure: f.describeFailure()}
	}
	return stopped
}

// ByShutdown recognises a shutdown, whose signals may reach an agent before its keeper.
func (f ExitFacts) ByShutdown() bool {
	const caughtSIGTERM = 128 + int(syscall.SIGTERM)
	return f.Unseen && (f.Signal == "SIGKILL" || f.Signal == "SIGTERM" || f.Code == caughtSIGTERM)
}

// How says by what signal or code it ended.
func (f ExitFacts) How() string {
	if f.Signal != "" {
		return f.Agent + " was killed by " + f.Signal
	}
	return fmt.Sprintf("%s exited with code %d", f.Agent, f.Code)
}

func (f ExitFacts) describeFailure() string {
	text := f.How()
	if f.InTurn {
		text += " before its turn was over"
	}
	if f.Stderr == "" {
		return text + ". Send a message to try again."
	}
	return text + ": " + f.Stderr
}
