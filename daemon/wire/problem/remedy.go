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

// The remedies that take a session's id.
var (
	// FixConflict has its agent resolve a conflict.
	FixConflict = onSession("fix_conflict", "agentd fix %s", "; hand it to the agent with %s")
	// FixCheck gives its agent the output of its check. The advice is a line of its own, since it follows that output.
	FixCheck = onSession("fix_check", "agentd fix %s --check", "\nHand it to the agent with %s.")
	// Answer leads to the request that it waits on.
	Answer = onSession("answer", "agentd attach %s", "; answer it with %s")
	// Interrupt ends its turn.
	Interrupt = onSession("interrupt", "agentd interrupt %s", "; or interrupt it with %s")
	// Remake gives one whose worktree is gone a new one.
	Remake = onSession("remake", "agentd worktree remake %s", "; to do so now, run %s")
	// ChooseFolder moves one whose folder is gone.
	ChooseFolder = onSession("choose_folder", "agentd session set %s --folder PATH", "; or give the session another with %s")
	// Rebase leaves out of its branch what its base has dropped.
	Rebase = onSession("rebase", "agentd update %s --rebase", "; leave it out with %s")
	// UndoRewind takes back its last rewind.
	UndoRewind = onSession("undo_rewind", "agentd rewind %s --undo", "; or go back with %s")
)

func onSession(action, command, advice string) func(id string) Remedy {
	return func(id string) Remedy {
		return Remedy{Action: action, SessionID: id, Command: fmt.Sprintf(command, id), advice: advice}
	}
}
