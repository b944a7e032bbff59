package place

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"agentd/daemon/place/link"
	"agentd/daemon/system/keeper"
	"agentd/daemon/wire/problem"
)

// siteFile is in the run folder of an agent that runs in a place, and holds the name of its site's folder.
const siteFile = "site"

// Run is the daemon's hold on an agent's process, wherever that runs. [keeper.Run] says what its methods do.
type Run interface {
	Output() string
	Stderr() string
	WriteAt(offset int64, lines []byte) error
	Reserve(cursor int64)
	OutOfSpace() bool
	Trim(cursor int64) error
	Stop()
	Done() <-chan struct{}
	Exit() keeper.Exit
	FoundEnded() bool
	Close() error
	Remove() error
}

// Relayed is a Run whose keeper is in a place.
type Relayed interface {
	// Trouble says why its link is down, or is empty.
	Trouble() string
	// Troubled tells of each change to that.
	Troubled() <-chan struct{}
}

// Start is [keeper.Start] in a site, or without one on the host. What the run folder holds already goes along.
// It does not wait for the place. An agent that cannot be started there is reported in the run's Exit.
func (s *Service) Start(ctx context.Context, site *Site, dir, agent string, spec keeper.Spec) (Run, error) {
	if site == nil {
		return asRun(keeper.Start(ctx, dir, spec))
	}
	files, err := readFiles(dir)
	if err == nil {
		err = keeper.NewFolder(dir).CreateCopy()
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, siteFile), []byte(filepath.Base(site.Dir)), 0o600)
	}
	if err != nil {
		return nil, err
	}
	return s.relay(site, dir, &launch{agent, link.Start{Spec: spec, Files: files}})
}

// Adopt is [keeper.Adopt] for a run in any place. It does not wait for the place.
func (s *Service) Adopt(dir string) (Run, error) {
	if folder := siteOf(dir); folder != "" {
		return s.relay(s.site(folder), dir, nil)
	}
	return asRun(keeper.Adopt(dir))
}

func asRun(run *keeper.Run, err error) (Run, error) {
	if err != nil {
		return nil, err
	}
	return run, nil
}

// Placed reports whether the run in dir is one of a place.
func Placed(dir string) bool { return siteOf(dir) != "" }

func siteOf(dir string) string {
	folder, _ := os.ReadFile(filepath.Join(dir, siteFile)) // a run on the host has none
	return string(folder)
}

// runs lists those that may be the site's. It returns nil if it cannot tell.
func (s *Site) runs() (ids []string) {
	folders, err := keeper.Runs(s.service.paths.Runs)
	if err != nil {
		return nil
	}
	ids = []string{}
	for _, folder := range folders {
		site, err := os.ReadFile(filepath.Join(folder, siteFile))
		if string(site) == filepath.Base(s.Dir) || err != nil && !errors.Is(err, fs.ErrNotExist) {
			ids = append(ids, filepath.Base(folder))
		}
	}
	return ids
}

func readFiles(dir string) (map[string]link.File, error) {
	files := map[string]link.File{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = link.File{Data: data, Executable: info.Mode()&0o100 != 0}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return files, nil
	}
	return files, err
}

// launch is a run that the far end has yet to confirm. It is never stored, since its environment holds keys.
type launch struct {
	agent string
	link.Start
}

// relay keeps a run folder at home level with the keeper's in the place. Each file is only
// ever appended to, at offsets that both ends count, so a link may break at any byte.
type relay struct {
	*keeper.Folder
	site   *Site
	id     string
	launch *launch // only the relay's goroutine has it

	wake   chan struct{} // there may be something to send
	news   chan struct{} // its trouble has changed
	done   chan struct{}
	cancel context.CancelFunc
	ended  chan struct{} // its goroutine has returned

	mu         sync.Mutex
	exit       keeper.Exit
	stderr     string
	trouble    string
	adopted    bool // and not yet heard of
	foundEnded bool
	stopping   bool
	trimAt     int64
}

func (s *Service) relay(site *Site, dir string, launch *launch) (Run, error) {
	ctx, cancel := context.WithCancel(s.ctx)
	r := &relay{
		Folder: keeper.NewFolder(dir), site: site, id: filepath.Base(dir), launch: launch, adopted: launch == nil,
		wake: make(chan struct{}, 1), news: make(chan struct{}, 1), done: make(chan struct{}), ended: make(chan struct{}), cancel: cancel,
	}
	if !s.spawn(func() { r.run(ctx) }) {
		cancel()
		return nil, context.Canceled
	}
	return r, nil
}

func (r *relay) run(ctx context.Context) {
	defer close(r.ended)
	defer r.site.occupy()()
	var exit keeper.Exit
	err := r.site.persist(ctx, r.setTrouble, func() (err error) {
		if exit, err = r.follow(ctx); r.outlives(err) {
			return errors.New(err.Error()) // which counts as silence
		}
		return err
	})
	if ctx.Err() != nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.exit = exit
	if errors.Is(err, ErrLost) {
		r.exit = keeper.Exit{Code: -1, Lost: true}
	} else if err != nil {
		r.exit = keeper.Exit{Code: -1, Error: r.site.explain(err).Error()}
	}
	close(r.done)
}

// outlives reports whether an agent that was started may well be at work despite a refusal, such as a
// fault in the settings or a far end that is short of something. Only the user's stop gives it up then.
func (r *relay) outlives(err error) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.launch == nil && !r.stopping && refused(err) && !problem.Is(err, problem.PlaceUnavailable, problem.FolderMissing)
}

// follow copies both ways over one link, and returns the exit if that link lasts until then.
func (r *relay) follow(ctx context.Context) (exit keeper.Exit, err error) {
	output, err := os.OpenFile(r.Output(), os.O_WRONLY|os.O_APPEND, 0)
	if errors.Is(err, fs.ErrNotExist) { // someone has deleted the folder
		return keeper.Exit{Code: -1, Lost: true}, nil
	} else if err != nil {
		return exit, err
	}
	defer output.Close()
	conn, input, err := r.open(ctx, output)
	if err != nil {
		return exit, err
	}
	defer conn.Close()
	r.setTrouble("")
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { conn.Close() })
	go func() {
		if r.send(ctx, conn, input) != nil {
			cancel()
		}
	}()
	return r.receive(conn, output)
}

// open asks for the run, and returns how much of its input the place has.
func (r *relay) open(ctx context.Context, output *os.File) (conn *link.Conn, input int64, err error) {
	request := link.Follow{Run: r.id}
	if request.Output, err = output.Seek(0, io.SeekEnd); err != nil {
		return nil, 0, err
	}
	if r.launch != nil {
		start, job := r.launch.Start, Job{Spec: r.launch.Spec.Spec, Purpose: ForAgent, Agent: r.launch.agent}
		done, err := r.site.admit(ctx, &job)
		if err != nil {
			return nil, 0, err
		}
		defer done()
		start.Files = r.site.translateFiles(start.Files)
		start.Spec.Spec, start.Spec.Lock, request.Start = job.Spec, r.site.Path(start.Spec.Lock), &start
	}
	var found link.Following
	if conn, err = r.site.request(ctx, link.Request{Follow: &request}, &found); err != nil {
		return nil, 0, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.launch, r.foundEnded, r.adopted = nil, r.foundEnded || r.adopted && found.Ended, false
	return conn, max(0, found.Input), nil
}

func (r *relay) receive(conn *link.Conn, output io.Writer) (keeper.Exit, error) {
	for {
		kind, payload, err := conn.Receive()
		switch kind {
		case link.Output:
			_, err = output.Write(payload) // on a full disk, the place keeps the rest for the next try
		case link.Stderr:
			r.mu.Lock()
			r.stderr = strings.ToValidUTF8(string(payload[max(0, len(payload)-keeper.StderrTail):]), "")
			r.mu.Unlock()
		case link.Value:
			var end link.Exit
			err = link.Decode(payload, &end)
			end.Exit.Lost = end.Lost
			return end.Exit, err
		}
		if err != nil {
			return keeper.Exit{}, err
		}
	}
}

// send passes on the input from an offset, and what was asked of the run.
func (r *relay) send(ctx context.Context, conn *link.Conn, offset int64) error {
	input, err := os.Open(r.Input())
	if err == nil {
		defer input.Close()
		_, err = input.Seek(offset, io.SeekStart)
	}
	for stopped, trimmed := false, int64(0); err == nil; {
		r.mu.Lock()
		stopping, trimAt := r.stopping, r.trimAt
		r.mu.Unlock()
		_, err = io.Copy(conn.Writer(link.Input), input)
		if stopping && !stopped {
			err, stopped = cmp.Or(err, conn.Send(link.Stop, nil)), true
		}
		if trimAt > trimmed {
			err, trimmed = cmp.Or(err, conn.SendJSON(link.Trim, trimAt)), trimAt
		}
		if err == nil {
			select {
			case <-r.wake:
			case <-ctx.Done():
				return nil
			}
		}
	}
	return err
}

// ask changes what is to be sent.
func (r *relay) ask(change func()) {
	r.mu.Lock()
	change()
	r.mu.Unlock()
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

func (r *relay) WriteAt(offset int64, lines []byte) error {
	defer r.ask(func() {})
	return r.WriteInput(offset, lines)
}

// Stop is carried out once the link is up. The session asks again after a crash.
func (r *relay) Stop() { r.ask(func() { r.stopping = true }) }

func (r *relay) Trim(cursor int64) error {
	r.ask(func() { r.trimAt = cursor })
	return r.Folder.Trim(cursor)
}

func (r *relay) setTrouble(reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.trouble == reason {
		return
	}
	r.trouble = reason
	select {
	case r.news <- struct{}{}:
	default:
	}
}

func (r *relay) Trouble() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.trouble
}

func (r *relay) Troubled() <-chan struct{} { return r.news }

func (r *relay) Done() <-chan struct{} { return r.done }

func (r *relay) Exit() keeper.Exit {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.exit
}

func (r *relay) Stderr() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.stderr
}

func (r *relay) FoundEnded() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.foundEnded
}

func (r *relay) Close() error {
	r.cancel()
	<-r.ended
	return nil
}

// Remove does not wait for the place. If that does not hear of it, the next link sweeps the run away.
func (r *relay) Remove() error {
	_ = r.Close()
	if r.site.Linked() {
		r.site.service.spawn(func() { r.site.tell(link.Request{Drop: &link.Drop{Run: r.id}}) })
	}
	return r.Delete()
}
