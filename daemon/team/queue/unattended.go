package queue

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/config"
	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/providers"
	"agentd/xslices"
)

// An unattended queue waits for no answer. Its agents may do anything, so they never run on the host.

const (
	nobodyThere  = "Nobody is there to answer. "
	noteChoice   = "record each such choice and its reason with add_note, as kind decision"
	decidePrompt = nobodyThere + "Choose what best fits the task, " + noteChoice + ", and go on."
	refusePrompt = nobodyThere + "This needs the user's approval, so do without it, " + noteChoice + ", and go on."
	planPrompt   = nobodyThere + "The plan needs no approval. Carry it out; if plan mode keeps you from that, end your turn, and you get another without it."
	finishPrompt = nobodyThere + "If you asked something, choose what best fits the task, " + noteChoice + ", and finish the task. " +
		"If it needs no change to any file, set its status to done with update_task; if it cannot be done, to failed, with the reason."
)

// changeAttendance gives the settings what goes with the change of unattended, unless the change names its own.
func changeAttendance(s wire.QueueSettings, c wire.QueueChange) wire.QueueSettings {
	switch {
	case c.Unattended == nil:
	case *c.Unattended:
		if s.Mode = providers.FullMode; s.Place == wire.Host {
			s.Place = ""
		}
	case s.Unattended:
		s.Mode = providers.EditMode
	}
	wire.Set(&s.Unattended, c.Unattended)
	if wire.Set(&s.Place, c.Place); s.Unattended {
		s.Place = cmp.Or(s.Place, config.Sandbox)
	}
	return s
}

func checkAttendance(s wire.QueueSettings) error {
	switch {
	case s.Unattended && s.Place == wire.Host:
		return problem.InvalidSetting.New("an unattended queue lets its agents do anything, so it cannot run on the host; name another place, or turn it off with --unattended=false")
	case s.Unattended && s.Mode != providers.FullMode:
		return problem.InvalidSetting.New("an unattended queue runs in full mode; leave the mode out, or turn it off with --unattended=false")
	}
	return nil
}

// placeFor chooses where a task runs, or "" for its worktree's place or the default. What was written in a
// place never runs on the host by itself: neither a task, nor the work that a task builds on.
func (s *Service) placeFor(ctx context.Context, p *project, t wire.Task, sources []wire.Task) (string, error) {
	if p.Place != "" && p.Place != wire.Host {
		return p.Place, nil
	}
	branches := []string{t.Base}
	for _, source := range sources {
		if source.Landed == nil {
			branches = append(branches, source.Branch)
		}
	}
	inherited := t.AuthorPlace
	for _, branch := range branches {
		name, err := s.Workspace.PlaceOfBranch(ctx, p.id, branch)
		if err != nil {
			return "", err
		}
		inherited = cmp.Or(inherited, name)
	}
	return cmp.Or(inherited, p.Place), nil
}

// StandIn answers for the user, if the request comes from a session that is at an unattended queue's work. It is a session.StandIn.
func (s *Service) StandIn(ctx context.Context, sess wire.Session, request providers.Entry) (answer providers.Answer, stands bool) {
	stands, err := s.unattended(ctx, sess)
	if err != nil {
		s.Log.Warn("cannot read the queue, so the user is asked", "session", sess.ID, "error", err)
	}
	switch {
	case request.Kind == providers.ApproveQuestion:
		answer = providers.Answer{Decision: providers.Allow, Message: decidePrompt, Answers: map[string][]string{}}
		for _, question := range request.Questions {
			answer.Answers[question.ID] = []string{decidePrompt}
		}
	case request.Kind == providers.ApprovePlan && sess.ReviewOf == "":
		answer = providers.Answer{Decision: providers.Deny, Message: planPrompt} // to accept it would mean edit mode
	default: // in full mode, only a rule of the user's own makes an agent ask
		answer = providers.Answer{Decision: providers.Deny, Message: refusePrompt}
	}
	return answer, stands
}

// unattended reports whether a session works on, reviews or mends a task of an unattended queue.
func (s *Service) unattended(ctx context.Context, sess wire.Session) (bool, error) {
	if settings, err := s.Settings(ctx, sess.ProjectID); err != nil || !settings.Unattended || sess.Place == wire.Host {
		return false, err
	}
	tasks, err := s.Board.Tasks(ctx, sess.ProjectID, wire.TaskInProgress, wire.TaskInReview)
	if err != nil || slices.ContainsFunc(tasks, func(t wire.Task) bool { return serves(sess, t) }) {
		return err == nil, err
	}
	landings, err := s.Land.List(ctx, sess.ProjectID)
	return slices.ContainsFunc(landings, func(l wire.Landing) bool { return l.SessionID == sess.ID && l.TaskID != "" && l.State.Live() }), err
}

// serves reports whether a session works on, or reviews, a task that the queue started.
func serves(sess wire.Session, t wire.Task) bool {
	works := t.Status == wire.TaskInProgress && t.SessionID == sess.ID
	reviews := t.Status == wire.TaskInReview && sess.ReviewOf != "" && t.SessionID == sess.ReviewOf
	return byQueue(t) && (works || reviews)
}

// noteStandIn puts a request that nobody was asked about on the board, so that the report has it even if the agent notes no choice.
func (s *Service) noteStandIn(ctx context.Context, sessionID string, index int) error {
	request, err := s.Sessions.ReadEntry(ctx, sessionID, index)
	if err != nil || !strings.HasPrefix(request.Message, nobodyThere) {
		return err
	}
	sess, err := s.Sessions.Get(ctx, sessionID)
	if err != nil {
		return err
	}
	author := board.Agentd()
	author.SessionID = sess.ID
	text := quote.Excerpt(describeStandIn(request), maxReason)
	notes, err := s.Board.Notes(ctx, board.User(), sess.ProjectID, board.NoteFilter{Kind: wire.NoteDecision})
	if err != nil || slices.ContainsFunc(notes, func(n wire.Note) bool { return n.Author == author && n.Content == text }) {
		return err
	}
	note, err := s.Board.AddNote(ctx, author, sess.ProjectID, wire.NewNote{Kind: wire.NoteDecision, Content: text})
	if err == nil { // it is for the user, and no other agent need be told of it
		_, err = s.Board.UpdateNote(ctx, author, note.ID, wire.NoteChange{Status: new(wire.NoteResolved)})
	}
	return err
}

func describeStandIn(request providers.Entry) string {
	switch {
	case request.Kind == providers.ApproveQuestion:
		asked := xslices.Map(request.Questions, func(q providers.Question) string { return q.Question })
		return "Its agent was told to decide: " + strings.Join(asked, " ")
	case request.Message == planPrompt:
		return "Its agent was told to carry out its plan: " + request.Plan
	}
	return fmt.Sprintf("Its agent was refused what needs your approval: %s", cmp.Or(request.Command, request.Summary, request.Tool, string(request.Kind)))
}

// urge is for a turn that ended with no work, which is usually a question or a plan in plain words. It gets one more turn.
func (s *Service) urge(ctx context.Context, a attempt, sess wire.Session, reply string) error {
	if a.Urged {
		return s.giveUp(ctx, a, "its agent twice changed no file, and did not mark it done. It said: "+reply)
	}
	if sess.Mode == providers.PlanMode { // an agent can enter that by itself
		if _, err := s.Sessions.Update(ctx, sess.ID, wire.SessionChange{Mode: new(providers.FullMode)}); err != nil {
			return err
		}
	}
	a.Urged = true
	a.followUp(finishPrompt)
	return s.save(ctx, a)
}
