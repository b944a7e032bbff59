package board

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"agentd/daemon/wire/problem"
	"agentd/store"
)

// NoteKind is what a note is about.
type NoteKind string

// The kinds of note.
const (
	Decision   NoteKind = "decision"
	Blocker    NoteKind = "blocker"
	Idea       NoteKind = "idea"
	Finding    NoteKind = "finding"
	Progress   NoteKind = "progress"
	Question   NoteKind = "question"
	Request    NoteKind = "request"
	Deployment NoteKind = "deployment"
)

// NoteKinds lists them all.
func NoteKinds() []NoteKind {
	return []NoteKind{Decision, Blocker, Idea, Finding, Progress, Question, Request, Deployment}
}

// The statuses of a note.
const (
	NoteOpen     = "open"
	NoteResolved = "resolved"
)

// A deployment takes these steps in order, and can fail at any of them but the last.
var deploymentSteps = []string{"pending", "validating", "ready", "deploying", "deployed"}

const deploymentFailed = "failed"

// Note is something that one member of the team wants the others to know.
type Note struct {
	ID         string    `json:"id"`
	ProjectID  string    `json:"project_id"`
	Kind       NoteKind  `json:"kind" enum:"decision,blocker,idea,finding,progress,question,request,deployment"`
	Content    string    `json:"content"`
	Status     string    `json:"status" enum:"open,resolved"`
	State      string    `json:"state,omitempty" enum:"pending,validating,ready,deploying,deployed,failed" doc:"Only for a deployment"`
	Severity   string    `json:"severity,omitempty" enum:"low,medium,high,critical"`
	File       string    `json:"file,omitempty"`
	For        *Actor    `json:"for,omitempty" doc:"The one worker that is told of it"`
	Answer     string    `json:"answer,omitempty" doc:"A question's answer, or how the note was resolved"`
	Author     Actor     `json:"author"`
	ResolvedBy *Actor    `json:"resolved_by,omitempty"`
	CreatedAt  time.Time `json:"created_at"`
	UpdatedAt  time.Time `json:"updated_at"`
}

// Nobody resolves progress, so it counts as history from the start.
func (n Note) place() place {
	return place{"note", n.ID, n.ProjectID, n.Status == NoteOpen && n.Kind != Progress, n}
}

func (n Note) visibleTo(a Actor) bool {
	return n.For == nil || a.Kind != ByAgent || a.WorkerID != "" && (a.WorkerID == n.For.WorkerID || a.WorkerID == n.Author.WorkerID)
}

// NewNote is a note to add.
type NewNote struct {
	Kind      NoteKind `json:"kind" enum:"decision,blocker,idea,finding,progress,question,request,deployment"`
	Content   string   `json:"content"`
	Severity  string   `json:"severity,omitempty" enum:"low,medium,high,critical"`
	File      string   `json:"file,omitempty"`
	ForWorker string   `json:"for_worker,omitempty" doc:"The id or persona of a worker who is present"`
}

// NoteChange is the fields to change; nil leaves one as it is.
type NoteChange struct {
	Status   *string `json:"status,omitempty" enum:"open,resolved"`
	Answer   *string `json:"answer,omitempty" doc:"With no status or state, an answer resolves the note"`
	State    *string `json:"state,omitempty" enum:"pending,validating,ready,deploying,deployed,failed" doc:"A deployment's next step, or failed"`
	Content  *string `json:"content,omitempty"`
	Severity *string `json:"severity,omitempty" doc:"low, medium, high, critical, or empty for none"`
	File     *string `json:"file,omitempty"`
}

// NoteFilter selects notes; an empty field selects all.
type NoteFilter struct {
	Kind   NoteKind
	Status string
}

// Notes lists a project's notes that the actor is to be told of, oldest first.
func (s *Service) Notes(ctx context.Context, by Actor, projectID string, f NoteFilter) ([]Note, error) {
	notes, err := read(ctx, s, projectID, func(tx *store.Tx) ([]Note, error) { return listAll[Note](tx, projectID) })
	return filter(notes, func(n Note) bool {
		return n.visibleTo(by) && cmp.Or(f.Kind, n.Kind) == n.Kind && cmp.Or(f.Status, n.Status) == n.Status
	}), err
}

// Note returns one note.
func (s *Service) Note(ctx context.Context, id string) (Note, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (Note, error) { return find[Note](tx, User(), id) })
}

// AddNote adds an open note. A project has one deployment under way at a time.
func (s *Service) AddNote(ctx context.Context, by Actor, projectID string, add NewNote) (Note, error) {
	n := Note{ProjectID: projectID, Kind: add.Kind, Content: add.Content, Status: NoteOpen, Severity: add.Severity, File: add.File, Author: by, CreatedAt: now()}
	return writeIn(ctx, s, projectID, func(c *change) (_ Note, err error) {
		if add.ForWorker != "" {
			if n.For, err = addressee(c.Tx, projectID, add.ForWorker); err != nil {
				return n, err
			}
		}
		if n.Kind == Deployment {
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

func addressee(tx *store.Tx, projectID, name string) (*Actor, error) {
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
	notes, err := listOpen[Note](tx, projectID)
	if i := slices.IndexFunc(notes, func(n Note) bool { return n.Kind == Deployment }); i >= 0 {
		return problem.DeploymentActive.New("the deployment %s is still %s; take it to deployed or failed first", notes[i].ID, notes[i].State)
	}
	return err
}

// UpdateNote edits, resolves, answers or reopens a note, or takes a deployment a step further.
func (s *Service) UpdateNote(ctx context.Context, by Actor, id string, to NoteChange) (Note, error) {
	return write(ctx, s, func(c *change) (Note, error) {
		n, err := find[Note](c.Tx, by, id)
		if err != nil {
			return n, err
		}
		if !n.visibleTo(by) {
			return n, problem.NoteNotYours.New("%s is for %s; leave it to them", id, n.For.Name)
		}
		if by.Kind == ByAgent && n.Status == NoteResolved {
			return n, problem.NoteResolved.New("%s was already resolved by %s; add a new note if there is more to say", id, n.ResolvedBy.Name)
		}
		if err := n.apply(by, to); err != nil {
			return n, err
		}
		return c.saveNote(n)
	})
}

func (n *Note) apply(by Actor, to NoteChange) error {
	set(&n.Content, to.Content)
	set(&n.Severity, to.Severity)
	set(&n.File, to.File)
	set(&n.Answer, to.Answer)
	status := n.Status
	if to.Answer != nil && n.Kind != Deployment {
		status = NoteResolved
	}
	set(&status, to.Status)
	switch {
	case to.State != nil:
		if err := n.advance(*to.State); err != nil {
			return err
		}
		if status = NoteOpen; n.nextState() == "" {
			status = NoteResolved
		}
	case n.Kind == Deployment && status != n.Status:
		return n.wrongStep()
	case n.Kind == Question && by.Kind == ByAgent && by.WorkerID != n.Author.WorkerID && strings.TrimSpace(n.Answer) == "":
		return problem.InvalidAnswer.New("%s is a question; resolve it with an answer", n.ID)
	}
	if status == NoteOpen {
		n.ResolvedBy = nil
	} else if status != n.Status {
		n.ResolvedBy = &by
	}
	n.Status = status
	return nil
}

// nextState is "" for a deployment that has ended.
func (n *Note) nextState() string {
	if i := slices.Index(deploymentSteps, n.State); i >= 0 && i+1 < len(deploymentSteps) {
		return deploymentSteps[i+1]
	}
	return ""
}

func (n *Note) advance(state string) error {
	if n.Kind != Deployment {
		return problem.InvalidState.New("%s is a %s, and only a deployment has a state; leave state out", n.ID, n.Kind)
	}
	if next := n.nextState(); next == "" || state != next && state != deploymentFailed {
		return n.wrongStep()
	}
	n.State = state
	return nil
}

func (n *Note) wrongStep() error {
	if n.nextState() == "" {
		return problem.WrongStep.New("the deployment %s has ended as %s; add a new one", n.ID, n.State)
	}
	return problem.WrongStep.New("the deployment %s is %s; set its state to %s, or to failed", n.ID, n.State, n.nextState())
}

// DeleteNote removes a note.
func (s *Service) DeleteNote(ctx context.Context, id string) error {
	return s.do(ctx, func(c *change) error {
		n, err := find[Note](c.Tx, User(), id)
		if err != nil {
			return err
		}
		return c.remove(n)
	})
}

func (c *change) saveNote(n Note) (Note, error) {
	n.UpdatedAt = now()
	err := cmp.Or(
		checkChoice("kind", n.Kind, NoteKinds()...),
		checkChoice("status", n.Status, NoteOpen, NoteResolved),
		checkChoice("severity", cmp.Or(n.Severity, "low"), "low", "medium", "high", "critical"),
		checkRequired("content", n.Content, maxText),
		checkLength("answer", n.Answer, maxText),
		checkLength("file", n.File, maxLine))
	if err != nil {
		return n, err
	}
	return n, c.put(n)
}
