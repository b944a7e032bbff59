package forge

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"agentd/daemon/session"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// record is a pull request as it is stored. Its number is 0 while it is yet to be opened, and no client sees it then.
type record struct {
	wire.PullRequest
	Route     route  `json:"route"`
	Due       bool   `json:"due,omitempty"`        // the queue wants the branch pushed, and a pull request for it
	StackedOn string `json:"stacked_on,omitempty"` // the branch of the pull request that agentd made it target
	Settled   bool   `json:"settled,omitempty"`    // it has ended, and all that follows from that is done

	HeadAt    time.Time `json:"head_at"`              // when the head was first seen
	Cursor    string    `json:"cursor,omitempty"`     // the forge's, when the comments were last read
	Running   bool      `json:"running,omitempty"`    // some check has not ended
	Cancelled bool      `json:"cancelled,omitempty"`  // every failed check was only cancelled
	LogFaults int       `json:"log_faults,omitempty"` // how often a log of the head could not be read

	LoggedOut bool     `json:"logged_out,omitempty"` // its fault is a missing log-in
	Sent      []string `json:"sent,omitempty"`       // the digests of the comments that went to the agent
	Batches   int      `json:"batches,omitempty"`    // how many messages took them there
	Underway  []batch  `json:"underway,omitempty"`   // those of them that the agent does not have yet

	Handed  string `json:"handed,omitempty"`  // the trouble that was last dealt with
	Tries   int    `json:"tries,omitempty"`   // the fixes that count towards the limit
	From    string `json:"from,omitempty"`    // the head on which the fix under way began
	Awaited string `json:"awaited,omitempty"` // the message whose turn it waits for

	// What is stored with a decision, and told after it.
	Outbox  []wire.Prompt `json:"outbox,omitempty"`
	Notices []string      `json:"notices,omitempty"`
}

func newRecord(sess wire.Session) record {
	return record{PullRequest: wire.PullRequest{
		ID: strings.ReplaceAll(uuid.NewString(), "-", "")[:12], ProjectID: sess.ProjectID, SessionID: sess.ID, Branch: sess.Branch,
		Checks: wire.ChecksNone, Review: wire.ReviewNone, Mergeable: wire.MergeUnknown,
	}}
}

func (r record) open() bool { return r.State == wire.PullOpen }

func (r record) ended() bool { return r.Number > 0 && !r.open() }

func (r record) live() bool {
	return r.Due || r.open() || r.ended() && !r.Settled || len(r.Outbox)+len(r.Notices) > 0
}

func (r record) put(tx *store.Tx) error {
	return tx.PutPull(store.PullRow{ID: r.ID, ProjectID: r.ProjectID, Branch: r.Branch, Live: r.live(), UpdatedAt: r.UpdatedAt, Doc: wire.EncodeString(r)})
}

func shown(records []record) []wire.PullRequest {
	pulls := []wire.PullRequest{}
	for _, r := range records {
		if r.Number > 0 {
			pulls = append(pulls, r.PullRequest)
		}
	}
	return pulls
}

// errStale means that a pull request has changed since it was read. Whoever changed it has marked it.
var errStale = errors.New("the pull request has moved on")

func (s *Service) stored(ctx context.Context, id string) (record, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (record, error) { return store.Decode[record](tx.Pull(id)) })
}

func (s *Service) latest(ctx context.Context, projectID, branch string) (record, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (record, error) { return store.Decode[record](tx.LastPull(projectID, branch)) })
}

// records lists those that are live or have changed since a time, newest first.
func (s *Service) records(ctx context.Context, projectID string, since time.Time) ([]record, error) {
	return store.DecodeAll[record](store.Get(ctx, s.Store, func(tx *store.Tx) ([]string, error) { return tx.Pulls(projectID, since) }))
}

// edit changes a pull request as it is stored now, or as it is given if it is new. Change must not wait.
func (s *Service) edit(ctx context.Context, given record, change func(*store.Tx, *record) error) (r record, err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	var was record
	err = s.Store.WriteSync(context.WithoutCancel(ctx), func(tx *store.Tx) (err error) {
		if was, err = store.Decode[record](tx.Pull(given.ID)); err != nil {
			return err
		}
		if r = was; was.ID == "" && !given.UpdatedAt.IsZero() {
			return errStale // it was forgotten
		} else if was.ID == "" {
			r = given
		}
		if err := change(tx, &r); err != nil || wire.EncodeString(r) == wire.EncodeString(was) {
			return err
		}
		if wire.EncodeString(r.PullRequest) != wire.EncodeString(was.PullRequest) {
			r.UpdatedAt = store.Now()
		}
		return r.put(tx)
	})
	if err != nil {
		return given, err
	}
	if r.Number > 0 && !r.UpdatedAt.Equal(was.UpdatedAt) {
		wire.Pulls.Put(s.Feed, r.PullRequest)
	}
	if !r.UpdatedAt.Equal(was.UpdatedAt) || r.Due != was.Due {
		s.Changed.Publish(r.PullRequest)
	}
	return r, nil
}

// set is edit for a change that cannot fail.
func (s *Service) set(ctx context.Context, r record, change func(*record)) (record, error) {
	return s.edit(ctx, r, func(_ *store.Tx, r *record) error {
		change(r)
		return nil
	})
}

func (s *Service) remove(ctx context.Context, r record) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.Store.WriteSync(ctx, func(tx *store.Tx) error { return tx.DeletePull(r.ID) }); err != nil {
		return err
	}
	s.quiet.Delete(r.ID)
	wire.Pulls.Remove(s.Feed, r.ID)
	s.Changed.Publish(r.PullRequest)
	return nil
}

// tell sends the stored messages, and adds the stored notices to the conversation.
func (s *Service) tell(ctx context.Context, r record) (_ record, err error) {
	for _, message := range r.Outbox {
		_, refusal := s.Sessions.Send(ctx, r.SessionID, message)
		if refusal != nil && (problem.Code(refusal) == "" || problem.Is(refusal, problem.ShuttingDown)) {
			return r, refusal
		}
		r, err = s.set(ctx, r, func(r *record) {
			r.Outbox = slices.DeleteFunc(slices.Clone(r.Outbox), func(m wire.Prompt) bool { return m.ID == message.ID })
			if refusal != nil {
				r.stop("its agent could not be sent a message: " + refusal.Error())
			}
		})
		if err != nil {
			return r, err
		}
	}
	if len(r.Notices) == 0 {
		return r, nil
	}
	told := func(tx *store.Tx) error {
		now, err := store.Decode[record](tx.Pull(r.ID))
		if err != nil || now.ID == "" {
			return err
		}
		now.Notices = now.Notices[min(len(r.Notices), len(now.Notices)):]
		return now.put(tx)
	}
	err = s.Sessions.Edit(ctx, r.SessionID, func(d session.Draft) error {
		for _, text := range r.Notices {
			d.Add(providers.Entry{Type: providers.System, Code: CodePullRequest, Content: text})
		}
		d.Also(told)
		return nil
	})
	if problem.Is(err, problem.UnknownSession) {
		err = s.Store.Write(ctx, told)
	}
	return r, err
}
