package keeper

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"

	"agentd/daemon/system/process"
)

// Run is the daemon's hold on one agent process. Its methods are safe for concurrent use.
type Run struct {
	*Folder
	manifest manifest
	alive    *os.File // nil if no keeper was ever spawned

	foundAlive bool

	exit    Exit // set before done is closed
	done    chan struct{}
	closing chan struct{}
	waiter  sync.WaitGroup
	release func() error

	mu      sync.Mutex
	control int // a descriptor, or -1: an os.File would wait when the FIFO is full
}

// Adopt takes over the run in dir, in whatever state it is. One that has ended,
// or whose keeper was killed or never spawned, is soon Done.
func Adopt(dir string) (*Run, error) {
	m, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	return attach(dir, m, nil)
}

// Alive reports whether the run in dir has a keeper, without adopting it.
func Alive(dir string) bool {
	fd, err := syscall.Open(filepath.Join(dir, aliveFIFO), syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(fd)
	_, err = syscall.Read(fd, make([]byte, 1)) // the end of the file, unless a writer holds it
	return errors.Is(err, syscall.EAGAIN)
}

// attach connects to the keeper of dir. If that is a child of this process, it is given, to be reaped.
func attach(dir string, m manifest, child *os.Process) (*Run, error) {
	r := &Run{Folder: NewFolder(dir), manifest: m, control: -1, done: make(chan struct{}), closing: make(chan struct{})}
	r.release = sync.OnceValue(r.disconnect)
	var err error
	r.alive, err = os.OpenFile(r.path(aliveFIFO), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		r.exit = readExit(dir)
		close(r.done)
		return r, nil
	}
	if err != nil {
		return nil, err
	}
	control, err := syscall.Open(r.path(controlFIFO), syscall.O_WRONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err == nil {
		r.control, r.foundAlive = control, true
	} else if !errors.Is(err, syscall.ENXIO) && !errors.Is(err, fs.ErrNotExist) { // those mean: no keeper
		return nil, errors.Join(fmt.Errorf("open %s: %w", r.path(controlFIFO), err), r.alive.Close())
	}
	r.request(requestAdopt + " " + strconv.Itoa(os.Getpid()))
	r.request(requestFeed) // the last daemon may have died between writing a line and saying so
	r.waiter.Go(func() { r.await(child) })
	return r, nil
}

// await closes done once the keeper and the agent's whole tree are gone.
func (r *Run) await(child *os.Process) {
	if !awaitHangUp(r.alive, r.closing) {
		if child != nil {
			_ = child.Release()
		}
		return
	}
	if child != nil {
		_, _ = child.Wait() // the status that matters is the agent's
	}
	r.exit = readExit(r.dir)
	if r.exit.Lost && r.manifest.Marker != "" {
		orphans := process.Tree{Markers: []string{r.manifest.Marker}, Spare: func(p process.Member) bool { return isKeeperBeside(r.dir, p) }}
		orphans.End(syscall.SIGTERM, r.manifest.Grace)
	}
	close(r.done)
}

// isKeeperBeside reports whether p keeps another run of the same daemon as dir.
func isKeeperBeside(dir string, p process.Member) bool {
	return p.Has(keeperVariable + "=" + filepath.Dir(dir))
}

func (r *Run) request(line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.control >= 0 {
		_, _ = syscall.Write(r.control, []byte(line+"\n")) // a keeper that is gone is reported by Done
	}
}

// FoundEnded reports whether the keeper was already gone when the run was adopted.
func (r *Run) FoundEnded() bool { return !r.foundAlive }

// WriteAt puts lines at offset in the agent's input, without waiting for the
// agent to read them. Writing the same bytes at the same place again does no
// harm, so a write that a crash may have cut short is simply repeated. What is
// written to a run that has ended is dropped.
func (r *Run) WriteAt(offset int64, lines []byte) error {
	if err := r.WriteInput(offset, lines); err != nil && r.hasKeeper() {
		return err
	}
	r.request(requestFeed)
	return nil
}

func (r *Run) hasKeeper() bool {
	probe, err := syscall.Open(r.path(controlFIFO), syscall.O_WRONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err == nil {
		_ = syscall.Close(probe)
	}
	return !errors.Is(err, syscall.ENXIO) && !errors.Is(err, fs.ErrNotExist)
}

// Stop asks the keeper to end the agent's whole tree, and returns at once. The
// request holds even if the daemon dies next.
func (r *Run) Stop() { r.request(requestStop) }

// Done is closed once every process of the run is gone, and so its output is complete.
func (r *Run) Done() <-chan struct{} { return r.done }

// Exit says how the run ended. It is the zero Exit until Done.
func (r *Run) Exit() Exit {
	select {
	case <-r.done:
		return r.exit
	default:
		return Exit{}
	}
}

// Close lets go of the run. The agent goes on, and can be adopted again.
func (r *Run) Close() error { return r.release() }

func (r *Run) disconnect() error {
	var err error
	close(r.closing)
	if r.alive != nil {
		interruptAwait(r.alive)
		r.waiter.Wait()
		err = r.alive.Close()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.control >= 0 {
		err = errors.Join(err, syscall.Close(r.control))
		r.control = -1
	}
	return err
}

// Remove closes the run and deletes its folder. An agent that still runs is
// stopped, since nobody could reach it afterwards.
func (r *Run) Remove() error {
	r.Stop()
	return errors.Join(r.Close(), r.Delete())
}
