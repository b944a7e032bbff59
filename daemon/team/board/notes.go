package board

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
	"agentd/xslices"
)

var noteKinds = []wire.NoteKind{
	wire.NoteDecision, wire.NoteBlocker, wire.NoteIdea, wire.NoteFinding, wire.NoteProgress, wire.NoteQuestion, wire.NoteRequest, wire.NoteDeployment,
}

// A deployment takes these steps in order, and can fail at any of them but the last.
var deploymentSteps = []string{"pending", "validating", "ready", "deploying", "deployed"}

const deploymentFailed = "failed"

// NoteFilter selects notes; an empty field selects all.
type NoteFilter struct {
	Kind   wire.NoteKind
	Status string
}

// Notes lists a project's notes that the actor is to be told of, oldest first.
func (s *Service) Notes(ctx context.Context, by wire.Actor, projectID string, f NoteFilter) ([]wire.Note, error) {
	notes, err := read(ctx, s, projectID, func(tx *store.Tx) ([]wire.Note, error) { return listAll[wire.Note](tx, projectID) })
	return xslices.Filter(notes, func(n wire.Note) bool {
		return n.VisibleTo(by) && cmp.Or(f.Kind, n.Kind) == n.Kind && cmp.Or(f.Status, n.Status) == n.Status
	}), err
}

// Note returns one note.
func (s *Service) Note(ctx context.Context, id string) (wire.Note, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (wire.Note, error) { return find[wire.Note](tx, User(), id) })
}

// AddNote adds an open note. A project has one deployment under way at a time.
func (s *Service) AddNote(ctx context.Context, by wire.Actor, projectID string, add wire.NewNote) (wire.Note, error) {
	n := wire.Note{ProjectID: projectID, Kind: add.Kind, Content: add.Content, Status: wire.NoteOpen, Severity: add.Severity, File: add.File, Author: by, CreatedAt: store.Now()}
	return writeIn(ctx, s, projectID, func(c *change) (_ wire.Note, err error) {
		if add.ForWorker != "" {
			if n.For, err = addressee(c.Tx, projectID, add.ForWorker); err != nil {
				return n, err
			}
		}
		if n.Kind == wire.NoteDeployment {
			n.State = deploymentSteps[0]
			if err := noDeployment(c.Tx, projectID); err != nil {
				return n, err
			}
		}
		if n.ID, err = c.newID("n"); err != nil {
			return n, err
		}
		return c.saveNote(n)
	})
}

func addressee(tx *store.Tx, projectID, name string) (*wire.Actor, error) {
	workers, err := listOpen[storedWorker](tx, projectID)
	if err != nil {
		return nil, err
	}
	for _, w := range workers {
		if w.ID == name || strings.EqualFold(w.Persona, name) {
			return new(w.Actor()), nil
		}
	}
	return nil, problem.UnknownWorker.New("no worker %q is present in this project; list the workers, or leave the note for everyone", name)
}

func noDeployment(tx *store.Tx, projectID string) error {
	notes, err := listWith[wire.Note](tx, projectID, wire.NoteDeployment)
	if i := slices.IndexFunc(notes, func(n wire.Note) bool { return n.Kind == wire.NoteDeployment && n.Status == wire.NoteOpen }); i >= 0 {
		return problem.DeploymentActive.New("the deployment %s is still %s; take it to deployed or failed first", notes[i].ID, notes[i].State)
	}
	return err
}

// UpdateNote edits, resolves, answers or reopens a note, or takes a deployment a step further.
func (s *Service) UpdateNote(ctx context.Context, by wire.Actor, id string, to wire.NoteChange) (wire.Note, error) {
	return write(ctx, s, func(c *change) (wire.Note, error) {
		n, err := find[wire.Note](c.Tx, by, id)
		if err != nil {
			return n, err
		}
		if !n.VisibleTo(by) {
			return n, problem.NoteNotYours.New("%s is for %s; leave it to them", id, n.For.Name)
		}
		if by.Kind == wire.ByAgent && n.Status == wire.NoteResolved {
			return n, problem.NoteResolved.New("%s was already resolved by %s; add a new note if there is more to say", id, n.ResolvedBy.Name)
		}
		if err := checkVersion(id, n, n.Version, to.ExpectedVersion); err != nil {
			return n, err
		}
		if err := changeNote(&n, by, to); err != nil {
			return n, err
		}
		return c.saveNote(n)
	})
}

func changeNote(n *wire.Note, by wire.Actor, to wire.NoteChange) error {
	wire.Set(&n.Content, to.Content)
	wire.Set(&n.Severity, to.Severity)
	wire.Set(&n.File, to.File)
	wire.Set(&n.Answer, to.Answer)
	status := n.Status
	if to.Answer != nil && n.Kind != wire.NoteDeployment {
		status = wire.NoteResolved
	}
	wire.Set(&status, to.Status)
	switch {
	case to.State != nil:
		if err := advanceDeployment(n, *to.State); err != nil {
			return err
		}
		status = wire.NoteOpen
		if nextState(n) == "" {
			status = wire.NoteResolved
		}
	case n.Kind == wire.NoteDeployment && status != n.Status:
		return wrongStep(n)
	case n.Kind == wire.NoteQuestion && by.Kind == wire.ByAgent && by.WorkerID != n.Author.WorkerID && strings.TrimSpace(n.Answer) == "":
		return problem.InvalidAnswer.New("%s is a question; resolve it with an answer", n.ID)
	}
	if status == wire.NoteOpen {
		n.ResolvedBy = nil
	} else if status != n.Status {
		n.ResolvedBy = &by
	}
	n.Status = status
	return nil
}

// nextState is "" for a deployment that has ended.
func nextState(n *wire.Note) string {
	if i := slices.Index(deploymentSteps, n.State); i >= 0 && i+1 < len(deploymentSteps) {
		return deploymentSteps[i+1]
	}
	return ""
}

func advanceDeployment(n *wire.Note, state string) error {
	if n.Kind != wire.NoteDeployment {
		return problem.InvalidState.New("%s is a %s, and only a deployment has a state; leave state out", n.ID, n.Kind)
	}
	if next := nextState(n); next == "" || state != next && state != deploymentFailed {
		return wrongStep(n)
	}
	n.State = state
	return nil
}

func wrongStep(n *wire.Note) error {
	if nextState(n) == "" {
		return problem.WrongStep.New("the deployment %s has ended as %s; add a new one", n.ID, n.State)
	}
	return problem.WrongStep.New("the deployment %s is %s; set its state to %s, or to failed", n.ID, n.State, nextState(n))
}

// DeleteNote removes a note.
func (s *Service) DeleteNote(ctx context.Context, id string) error {
	return removeByID[wire.Note](ctx, s, id)
}

func (c *change) saveNote(n wire.Note) (wire.Note, error) {
	n.UpdatedAt, n.Version = store.Now(), n.Version+1
	err := cmp.Or(
		checkChoice("kind", n.Kind, noteKinds...),
		checkChoice("status", n.Status, wire.NoteOpen, wire.NoteResolved),
		checkChoice("severity", cmp.Or(n.Severity, "low"), "low", "medium", "high", "critical"),
		checkRequired("content", n.Content, MaxText),
		problem.CheckLength("answer", n.Answer, MaxText),
		problem.CheckLength("file", n.File, MaxLine))
	if err != nil {
		return n, err
	}
	return n, c.put(n)
}
