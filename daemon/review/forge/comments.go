package forge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
	"agentd/xslices"
)

// commentsID is in the id of a message that passes comments on.
const commentsID = "-comments-"

// batch is the comments of one message. Its JSON is a stored format.
type batch struct {
	SessionID string   `json:"session_id"`
	MessageID string   `json:"message_id"`
	Digests   []string `json:"digests"`
}

// Comments lists what was said on a session's pull request when it was last read, oldest first.
func (s *Service) Comments(ctx context.Context, sessionID string) ([]wire.PullComment, error) {
	r, err := s.ofSession(ctx, sessionID, false)
	if err == nil {
		r, err = s.recall(ctx, r)
	}
	if err != nil {
		return nil, err
	}
	return store.Get(ctx, s.Store, r.comments)
}

func (r record) comments(tx *store.Tx) ([]wire.PullComment, error) {
	return store.Decode[[]wire.PullComment](tx.PullComments(r.ID))
}

// SendComments passes comments on to a session's agent, each once. If the pull request is followed, what the agent then does is checked and pushed.
func (s *Service) SendComments(ctx context.Context, sessionID string, req wire.SendPullComments) (wire.Message, error) {
	r, err := s.ofSession(ctx, sessionID, false)
	if err == nil {
		r, err = s.recall(ctx, r)
	}
	if err != nil {
		return wire.Message{}, err
	}
	follows := r.open() && r.Follow
	var from string
	var hindrance error
	if follows && (!r.Fixing || r.SessionID != sessionID) {
		from, hindrance = s.readyForFix(ctx, r, sessionID)
	}
	var message wire.Prompt
	r, err = s.edit(ctx, r, func(tx *store.Tx, r *record) error {
		all, err := r.comments(tx)
		if err != nil {
			return err
		}
		picked, err := pick(all, req.Digests)
		if err != nil {
			return err
		}
		digests := xslices.Map(picked, func(c wire.PullComment) string { return c.Digest })
		pushes := follows && (from != "" || r.Fixing && r.SessionID == sessionID)
		r.Batches++
		message = wire.Prompt{ID: fmt.Sprint("pull-", r.ID, commentsID, r.Batches), Content: commentsPrompt(*r, picked, req.Note, pushes)}
		if len(message.Content) > wire.MaxTextBytes {
			return problem.MessageTooLarge.New("these %d comments make a message of more than 1 MiB; send some of them first", len(picked))
		}
		r.SessionID, r.Sent, r.Outbox = sessionID, slices.Concat(r.Sent, digests), append(slices.Clip(r.Outbox), message)
		r.Underway = append(slices.Clip(r.Underway), batch{sessionID, message.ID, digests})
		if pushes && !r.Fixing {
			r.From = from
		}
		if pushes {
			r.Fixing, r.Reason, r.Awaited = true, "it has review comments", message.ID
		} else if hindrance != nil {
			r.stop("what its agent does about the comments is not pushed for you, since " + hindrance.Error())
		}
		return r.putComments(tx, all)
	})
	if err != nil {
		return wire.Message{}, err
	}
	defer s.steps.Add(r.ID) // which sends it if this does not
	return s.Sessions.Send(ctx, sessionID, message)
}

// recall makes comments new again if their message was refused or withdrawn. One that failed can still be tried again, so it keeps them.
func (s *Service) recall(ctx context.Context, r record) (record, error) {
	for _, b := range r.Underway {
		if slices.ContainsFunc(r.Outbox, func(m wire.Prompt) bool { return m.ID == b.MessageID }) {
			continue
		}
		message, err := s.Sessions.Message(ctx, b.SessionID, b.MessageID)
		lost := problem.Is(err, problem.UnknownMessage, problem.UnknownSession) || message.State == wire.MessageWithdrawn
		if !lost && err != nil {
			return r, err
		} else if !lost && message.State != wire.MessageDelivered {
			continue
		}
		if r, err = s.edit(ctx, r, func(tx *store.Tx, r *record) error { return r.endBatch(tx, b.MessageID, lost) }); err != nil {
			return r, err
		}
	}
	return r, nil
}

func (r *record) endBatch(tx *store.Tx, messageID string, lost bool) error {
	i := slices.IndexFunc(r.Underway, func(b batch) bool { return b.MessageID == messageID })
	if i < 0 {
		return nil
	}
	digests := r.Underway[i].Digests
	if r.Underway = slices.Delete(slices.Clone(r.Underway), i, i+1); !lost {
		return nil
	}
	r.Sent = slices.DeleteFunc(slices.Clone(r.Sent), func(sent string) bool { return slices.Contains(digests, sent) })
	all, err := r.comments(tx)
	if err != nil {
		return err
	}
	return r.putComments(tx, all)
}

// readyForFix is level for a session that may be at work.
func (s *Service) readyForFix(ctx context.Context, r record, sessionID string) (string, error) {
	sub, err := s.Review.Subjects.Open(ctx, sessionID)
	if err != nil {
		return "", err
	} else if sub.Status.Busy() {
		return "", errors.New("it was at other work")
	}
	c, err := s.clone(ctx, r.ProjectID)
	if err != nil {
		return "", err
	}
	return s.level(ctx, c, r, sub)
}

// pick refuses a digest that is no longer a comment's, so that the agent gets no text but that which the user saw.
func pick(all []wire.PullComment, digests []string) ([]wire.PullComment, error) {
	for _, wanted := range digests {
		if !slices.ContainsFunc(all, func(c wire.PullComment) bool { return c.Digest == wanted }) {
			return nil, problem.CommentChanged.New("no comment has the digest %.40q, so it may have been edited or resolved; read them again", wanted)
		}
	}
	picked := slices.DeleteFunc(slices.Clone(all), func(c wire.PullComment) bool {
		return c.Sent || len(digests) > 0 && !slices.Contains(digests, c.Digest)
	})
	if len(picked) == 0 {
		return nil, problem.NothingToFix.New("there is no comment that has not been sent; `agentd pr comments` lists them")
	}
	return picked, nil
}
