package place

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"agentd/daemon/place/link"
	"agentd/daemon/system/crash"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/exchange"
)

// CodeDiverged is that of the note which says that a branch moved both at home and in its place.
const CodeDiverged = "place_diverged"

// levelTime bounds the levelling of a site on this machine.
const levelTime = 5 * time.Minute

// keptRefs begins the refs that hold what gave way to the other side's work.
const keptRefs = "refs/agentd/removed/place-"

// Send prepares the site for work: it brings the two git folders level, and tells the place of the rest of the repository.
// It waits for a place that is silent, and calls waiting with the reason. The caller keeps owners of the worktree out.
func (s *Site) Send(ctx context.Context, repo *git.Repo, waiting func(reason string)) error {
	try := func() error {
		err := s.level(ctx, repo, true)
		if errors.Is(err, ErrLost) {
			return s.level(ctx, repo, true)
		}
		return err
	}
	if waiting == nil {
		return s.explain(try())
	}
	return s.explain(s.persist(ctx, waiting, try))
}

// Fetch brings the two git folders level after work. It does not wake a site in which nothing has run since the last time.
func (s *Site) Fetch(ctx context.Context, repo *git.Repo) error {
	return s.explain(s.fetchOnce(ctx, repo))
}

func (s *Site) fetchOnce(ctx context.Context, repo *git.Repo) error {
	if !s.stored().Used && !s.Linked() {
		return nil
	}
	err := s.level(ctx, repo, false)
	if errors.Is(err, ErrLost) && s.stored().Used { // its files have outlasted it
		return s.level(ctx, repo, false)
	} else if errors.Is(err, ErrLost) {
		return nil
	}
	return err
}

// leveller brings a site level once.
type leveller struct {
	*Site
	repo        *git.Repo
	last        record
	home, there exchange.State
	files       *copier // nil if the place has the worktree's own
}

func (s *Site) level(ctx context.Context, repo *git.Repo, forWork bool) (err error) {
	if !s.Remote() { // a large copy may take long, but a sandbox only if something there keeps its git waiting
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, levelTime)
		defer cancel()
	}
	for range 3 {
		if err = s.levelOnce(ctx, repo, forWork); !errors.Is(err, link.ErrMoved) {
			break
		}
	}
	return err
}

func (s *Site) levelOnce(ctx context.Context, repo *git.Repo, forWork bool) error {
	defer s.use()()
	unlock, err := s.locks.Lock(ctx, levelling)
	if err != nil {
		return err
	}
	defer unlock()
	s.mu.Lock()
	l, used := &leveller{Site: s, repo: repo, last: s.record}, forWork || s.occupants > 0
	s.mu.Unlock()

	frame, err := l.lookAtAll(ctx, forWork)
	if err != nil {
		return err
	}
	outwards, err := l.settle(ctx)
	if err != nil {
		return err
	}
	if outwards && !forWork && used && l.there.Unfinished != "" && l.there != l.last.There {
		return nil // whoever is in the middle of a rebase there may finish it first
	}
	digest := l.last.Frame
	if l.there == (exchange.State{}) && frame == nil {
		outwards = false // it gets its git folder when it is next worked in
	}
	if frame != nil {
		if digest = frame.Digest(); digest == l.last.Frame && l.there != (exchange.State{}) {
			frame = nil
		}
	}
	if err := l.sendFiles(ctx, frame, outwards, forWork); err != nil {
		return err
	}
	if err := l.send(ctx, frame, outwards); err != nil {
		return err
	}
	crash.Point()
	return s.update(func(r *record) { r.Home, r.There, r.Frame, r.Used = l.home, l.there, digest, used || s.occupants > 0 })
}

// lookAtAll is look that also brings a copy's files home. They come before the commits, since
// a crash in between then leaves uncommitted work, and not work that seems to undo a commit.
func (l *leveller) lookAtAll(ctx context.Context, withFrame bool) (*exchange.Frame, error) {
	if !l.Remote() {
		return l.look(ctx, withFrame)
	}
	if _, err := l.connect(ctx); err != nil { // once, and not for each question
		return nil, err
	}
	l.files = l.copier(l.repo)
	looked := make(chan error, 1)
	go func() { looked <- l.files.look(ctx) }()
	frame, err := l.look(ctx, withFrame)
	if err = cmp.Or(<-looked, err); err != nil {
		return nil, err
	}
	if frame != nil {
		delete(frame.Files, exchange.Alternates)
	}
	if l.files.fresh() && l.stored().There != (exchange.State{}) {
		return frame, atHome(l.Lose("The worktree's copy in the place "+l.Place+" is gone.", false))
	}
	return frame, l.files.bringHome(ctx)
}

// sendFiles gives a copy all that it needs before a frame, home's state, both or neither.
func (l *leveller) sendFiles(ctx context.Context, frame *exchange.Frame, outwards, forWork bool) error {
	if l.files == nil || l.files.fresh() && !forWork {
		return nil
	}
	if err := l.files.tellWhatStays(); err != nil {
		return err
	}
	var state *exchange.State
	if outwards {
		state = &l.home
	}
	if err := l.files.sendOut(ctx, frame, state); err != nil || !forWork {
		return err
	}
	return l.files.sendExtras(ctx)
}

// look reads both sides at once.
func (l *leveller) look(ctx context.Context, withFrame bool) (frame *exchange.Frame, err error) {
	branch, err := l.repo.Branch(ctx)
	if err != nil {
		return nil, err
	}
	asked := make(chan error, 1)
	go func() {
		// What was committed there belongs to the branch that it was told of.
		conn, err := l.git(ctx, link.Git{Branch: cmp.Or(l.last.There.Branch, branch)}, &l.there)
		if err == nil {
			err = cmp.Or(conn.Close(), checked(l.there))
		}
		asked <- err
	}()
	if l.home, err = exchange.Read(ctx, l.repo, branch); err == nil && withFrame {
		frame = new(exchange.Frame)
		*frame, err = exchange.ReadFrame(ctx, l.repo, branch)
	}
	return frame, cmp.Or(<-asked, atHome(err))
}

func checked(s exchange.State) error {
	if err := s.Check(); err != nil {
		return link.Failure(err.Error())
	}
	return nil
}

// atHome keeps a failure of home's git from passing for silence.
func atHome(err error) error {
	if err == nil {
		return nil
	}
	return link.Failure(git.Explain(err).Error())
}

// settle takes what has changed in the place, or reports that home's state is to go out. If both
// have new commits and neither builds on the other, home's win, and the place's are kept under a ref.
func (l *leveller) settle(ctx context.Context) (outwards bool, err error) {
	homeMoved := l.home.Head != l.last.Home.Head || l.home.Branch != l.last.Home.Branch
	thereMoved := l.there.Head != l.last.There.Head && l.there.Head != l.home.Head
	switch {
	case l.there == l.home:
		return false, nil
	case l.there == (exchange.State{}):
		return true, nil
	case l.there == l.last.There:
		return l.home != l.last.Home, nil
	case homeMoved && !thereMoved:
		return true, nil
	}
	if err := l.fetch(ctx, l.repo, exchange.Wants{State: l.there, Have: []string{l.home.Head}}); err != nil {
		return false, err
	}
	if homeMoved {
		if ahead, err := l.repo.Contains(ctx, l.there.Head, l.home.Head); err != nil {
			return false, atHome(err)
		} else if !ahead || l.home.Branch != cmp.Or(l.last.There.Branch, l.home.Branch) {
			return true, atHome(l.keep(ctx))
		}
	}
	take := func() error { return exchange.Take(ctx, l.repo, l.home, l.there) }
	if l.files != nil {
		err = l.files.take(ctx, take)
	} else {
		err = take()
	}
	if err == nil {
		l.home, err = exchange.Read(ctx, l.repo, l.home.Branch)
	}
	return false, atHome(err)
}

// keep saves the place's commits, unless home has them.
func (l *leveller) keep(ctx context.Context) error {
	if has, err := l.repo.Contains(ctx, l.home.Head, l.there.Head); err != nil || has {
		return err
	}
	ref := keptRefs + l.there.Head[:12]
	if err := l.repo.SetRefs(ctx, map[string]string{ref: l.there.Head}); err != nil {
		return err
	}
	l.Note(CodeDiverged, fmt.Sprintf("The branch got commits both on this machine and in the place %s. It now has this machine's. "+
		"The others are kept as %s, and their changes are still in the files.", l.Place, ref))
	return nil
}

func (s *Site) fetch(ctx context.Context, repo *git.Repo, wants exchange.Wants) error {
	conn, err := s.git(ctx, link.Git{Pack: &wants}, nil)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	pack := &watchedReader{Reader: conn.Reader(link.Output)}
	if err = exchange.Unpack(ctx, repo, wants, pack); err != nil {
		return cmp.Or(pack.failure(), error(link.Failure("its commits were refused: "+err.Error())))
	}
	crash.Point()
	return nil
}

// send gives the place a frame, home's state, both or nothing.
func (l *leveller) send(ctx context.Context, frame *exchange.Frame, state bool) (err error) {
	if frame == nil && !state {
		return nil
	}
	update, index := &exchange.Update{Frame: frame, Filters: l.repo.Filters()}, io.ReadCloser(nil)
	request := link.Git{Branch: l.there.Branch, Update: update}
	if state {
		if index, err = update.Carry(l.repo, l.home); err != nil {
			return atHome(err)
		}
		defer index.Close()
		request.Branch = l.home.Branch
		if l.there != (exchange.State{}) {
			request.Expect = &l.there
		}
	}
	conn, err := l.git(ctx, request, nil)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if state {
		go func() { // the far end may refuse before it has read it all
			if _, err := io.Copy(conn.Writer(link.Input), index); err == nil {
				_ = conn.Send(link.Done, nil)
			}
		}()
	}
	var now exchange.State
	if err := cmp.Or(conn.Expect(&now), checked(now)); err != nil || !state {
		return err // what was committed there meanwhile is left for the next time
	}
	l.there = now
	return nil
}

func (s *Site) git(ctx context.Context, request link.Git, answer any) (*link.Conn, error) {
	if _, err := s.connect(ctx); err != nil { // first, since it says where the paths are
		return nil, err
	}
	request.Folders = s.folders()
	return s.request(ctx, link.Request{Git: &request}, answer)
}

// watchedReader remembers why it broke off, which git would only report as a short pack.
type watchedReader struct {
	io.Reader
	err atomic.Pointer[error]
}

func (r *watchedReader) Read(buffer []byte) (int, error) {
	n, err := r.Reader.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		r.err.Store(&err)
	}
	return n, err
}

func (r *watchedReader) failure() error {
	if err := r.err.Load(); err != nil {
		return *err
	}
	return nil
}
