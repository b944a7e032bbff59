package forge

import (
	"context"
	"errors"
	"slices"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// commentsID is in the id of a message that passes comments on.
const commentsID = "-comments-"

// Comments lists what was said on a session's pull request when it was last read, oldest first.
func (s *Service) Comments(ctx context.Context, sessionID string) ([]wire.PullComment, error) {
	r, err := s.ofSession(ctx, sessionID, false)
	if err != nil {
		return nil, err
	}
	return store.Get(ctx, s.Store, r.comments)
}

func (r record) comments(tx *store.Tx) ([]wire.PullComment, error) {
	return decode[[]wire.PullComment](tx.PullComments(r.ID))
}

// SendComments passes comments on to a session's agent, each once. If the pull request is followed, what the agent then does is checked and pushed.
func (s *Service) SendComments(ctx context.Context, sessionID string, req wire.SendPullComments) (wire.Message, error) {
	r, err := s.ofSession(ctx, sessionID, false)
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
		var digests []string
		for _, c := range picked {
			digests = append(digests, c.Digest)
		}
		pushes := follows && (from != "" || r.Fixing && r.SessionID == sessionID)
		message = wire.Prompt{ID: "pull-" + r.ID + commentsID + digest(digests...), Content: commentsPrompt(*r, picked, req.Note, pushes)}
		if len(message.Content) > wire.MaxTextBytes {
			return problem.MessageTooLarge.New("these %d comments make a message of more than 1 MiB; send some of them first", len(picked))
		}
		r.SessionID, r.Sent, r.Outbox = sessionID, slices.Concat(r.Sent, digests), append(slices.Clip(r.Outbox), message)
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
	head, err := s.level(ctx, c, r, sub)
	if err != nil {
		return "", err
	}
	return head, nil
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
