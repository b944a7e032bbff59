package problem

import (
	"errors"
	"fmt"

	"al.essio.dev/pkg/shellescape"
)

// Remedy is the step that gets past a refusal: a command for a terminal, and enough for a page to offer a button.
type Remedy struct {
	Action    string `json:"action" enum:"trust,fix_conflict,fix_check,answer,interrupt,remake,choose_folder,rebase,undo_rewind"`
	Command   string `json:"command" doc:"Takes the step in a shell; the problem's detail gives it too"`
	ProjectID string `json:"project_id,omitempty"`
	SessionID string `json:"session_id,omitempty"`

	advice string // a clause, with a verb for the command
}

// Offer ends the message with a remedy's advice, so that it is not lost where only the text is kept.
func (e *Error) Offer(r Remedy) *Error {
	e.Message += fmt.Sprintf(r.advice, "`"+r.Command+"`")
	e.Remedy = &r
	return e
}

// Offer adds a remedy to the refusal in err's chain, if that is of the kind and has none yet.
func (k Kind) Offer(err error, r Remedy) error {
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Code == k.Code && refusal.Remedy == nil {
		return refusal.Offer(r)
	}
	return err
}

// Trust has the user read a project's commands, and trust them.
func Trust(projectID, path string) Remedy {
	return Remedy{Action: "trust", ProjectID: projectID, Command: "agentd project trust " + shellescape.Quote(path), advice: "; if you trust the repository, run %s"}
}

// FixConflict has a session's agent resolve a conflict.
func FixConflict(id string) Remedy {
	return onSession("fix_conflict", id, "agentd fix %s", "; hand it to the agent with %s")
}

// FixCheck gives a session's agent the output of its check. The advice is a line of its own, since it follows that output.
func FixCheck(id string) Remedy {
	return onSession("fix_check", id, "agentd fix %s --check", "\nHand it to the agent with %s.")
}

// Answer leads to the request that a session waits on.
func Answer(id string) Remedy {
	return onSession("answer", id, "agentd attach %s", "; answer it with %s")
}

// Interrupt ends a session's turn.
func Interrupt(id string) Remedy {
	return onSession("interrupt", id, "agentd interrupt %s", "; or interrupt it with %s")
}

// Remake gives a session whose worktree is gone a new one.
func Remake(id string) Remedy {
	return onSession("remake", id, "agentd worktree remake %s", "; to do so now, run %s")
}

// ChooseFolder moves a session whose folder is gone.
func ChooseFolder(id string) Remedy {
	return onSession("choose_folder", id, "agentd session set %s --folder PATH", "; or give the session another with %s")
}

// Rebase leaves out of a session's branch what its base has dropped.
func Rebase(id string) Remedy {
	return onSession("rebase", id, "agentd update %s --rebase", "; leave it out with %s")
}

// UndoRewind takes back a session's last rewind.
func UndoRewind(id string) Remedy {
	return onSession("undo_rewind", id, "agentd rewind %s --undo", "; or go back with %s")
}

func onSession(action, id, command, advice string) Remedy {
	return Remedy{Action: action, SessionID: id, Command: fmt.Sprintf(command, id), advice: advice}
}
