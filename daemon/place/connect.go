package place

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"agentd/daemon/place/link"
	"agentd/daemon/system/mux"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
)

const (
	// answerTime is how long a far end may take to say hello, and to sweep.
	answerTime = time.Minute
	// A place that is silent is tried again after minPause, and twice as long after each further failure.
	minPause = 100 * time.Millisecond
	maxPause = 15 * time.Second
	// relinkPause is the longest wait for a place that did answer.
	relinkPause = 400 * time.Millisecond
)

// refused reports whether an error is the place's own word, and not silence.
func refused(err error) bool {
	_, failed := errors.AsType[link.Failure](err)
	return failed || problem.Code(err) != ""
}

// persist calls try until it succeeds or the place refuses. Waiting, if not nil, hears of each silence.
func (s *Site) persist(ctx context.Context, waiting func(reason string), try func() error) error {
	defer s.use()()
	for pause := minPause; ; pause = min(2*pause, maxPause) {
		err := try()
		if err == nil || refused(err) || ctx.Err() != nil {
			return err
		}
		if s.Trouble() == "" { // the link was made, and then broke
			pause = min(pause, relinkPause)
		}
		if waiting != nil {
			waiting(s.explain(err).Error())
		}
		if !worker.Sleep(ctx, pause) {
			return ctx.Err()
		}
	}
}

// explain makes a problem of what went wrong with a request.
func (s *Site) explain(err error) error {
	switch {
	case err == nil, problem.Code(err) != "", errors.Is(err, context.Canceled):
		return err
	case refused(err):
		return problem.PlaceFailed.New("in the place %s: %v", s.Place, err)
	}
	return problem.PlaceUnavailable.New("the place %s cannot be reached: %v", s.Place, err)
}

// Linked reports whether the site's link is up.
func (s *Site) Linked() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.link.Session != nil && !s.link.IsClosed()
}

// connect returns the link, and makes it if it is down. The caller uses the site.
func (s *Site) connect(ctx context.Context) (mux.Session, error) {
	unlock, err := s.locks.Lock(ctx, linking)
	if err != nil {
		return mux.Session{}, err
	}
	defer unlock()
	s.mu.Lock()
	session, removed := s.link, s.removed
	s.mu.Unlock()
	if removed {
		return session, problem.FolderMissing.New("the worktree %s was removed", s.WorkTree)
	} else if s.Linked() {
		return session, nil
	}
	kind, err := s.service.Kind(s.Place)
	if err != nil {
		return session, err
	}
	// A far end that had nothing left to do may have been on its way out.
	if session, err = s.dial(ctx, kind); errors.Is(err, mux.ErrNoAnswer) {
		session, err = s.dial(ctx, kind)
	}
	if err != nil {
		if ctx.Err() == nil {
			s.setTrouble(s.explain(err).Error())
		}
		return session, cmp.Or(ctx.Err(), err)
	}
	if !s.service.spawn(func() { s.serve(session) }) {
		return session, errors.Join(context.Canceled, session.Close())
	}
	s.mu.Lock()
	s.link = session
	s.mu.Unlock()
	s.setTrouble("")
	return session, nil
}

func (s *Site) dial(ctx context.Context, kind Kind) (mux.Session, error) {
	stream, err := kind.Dial(ctx, s)
	if err != nil {
		return mux.Session{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	defer context.AfterFunc(ctx, func() { stream.Close() })()
	session, err := s.greet(ctx, stream)
	if err == nil {
		return session, nil
	}
	if reason := stream.Close(); reason != nil && errors.Is(err, mux.ErrNoAnswer) {
		return session, reason
	}
	return session, err
}

func (s *Site) greet(ctx context.Context, stream io.ReadWriteCloser) (mux.Session, error) {
	var hello link.Hello
	session, err := mux.Await(stream, link.Word, &hello)
	if err != nil {
		return session, err
	}
	if hello.Protocol > link.Protocol || !filepath.IsAbs(hello.Root) {
		return session, link.Failure(fmt.Sprintf("agentd %.40q runs there, which this one cannot speak to; upgrade agentd", hello.Version))
	}
	// The root is replaced wherever it occurs in what an agent says, so it must not be a common text.
	if s.Remote() && !strings.HasSuffix(hello.Root, "/"+s.Name()) {
		return session, link.Failure(fmt.Sprintf("it has put the site at %.200q, which is not its name", hello.Root))
	}
	conn, err := ask(ctx, session, link.Request{Sweep: &link.Sweep{Keep: s.runs()}}, new(any))
	if err != nil {
		return session, err
	}
	_ = conn.Close()
	return session, s.update(func(r *record) { r.Root, r.UserHome, r.Started = hello.Root, hello.Home, true })
}

// request opens a connection for a request, and reads its first answer unless that is nil.
// The caller uses the site, and closes the connection, which outlasts ctx.
func (s *Site) request(ctx context.Context, request link.Request, answer any) (*link.Conn, error) {
	session, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	return ask(ctx, session, request, answer)
}

func ask(ctx context.Context, session mux.Session, request link.Request, answer any) (*link.Conn, error) {
	raw, err := session.Open()
	if err != nil {
		return nil, err
	}
	conn := link.Near(raw)
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err = conn.SendJSON(link.Value, request); err == nil && answer != nil {
		err = conn.Expect(answer)
	}
	if err != nil {
		_ = conn.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return conn, nil
}
