package inside

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/place/link"
	"agentd/daemon/system/git/twin"
	"agentd/daemon/system/keeper"
	"agentd/daemon/system/mux"
	"agentd/daemon/system/process"
)

// What is here is for a far end on another machine, of which each link starts one.

// siteVariable is inherited by all that was started in a site, and holds the site's root.
const siteVariable = "AGENTD_IN_SITE"

// serveStdio serves the one link that has started this process.
func serveStdio(root string) error {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a link that breaks is an error, after which its commands are ended
	lock, err := takeOver(root)
	if err != nil {
		return err
	}
	defer lock.Close()
	server, err := start(root)
	if err != nil {
		return err
	}
	own := process.NewEnv(os.Environ()).Only(func(name string) bool { return name != "AGENTD_SITE" })
	server.env = own.With([]string{"AGENTD_HOME=" + root, siteVariable + "=" + root, "PATH=$PATH:" + filepath.Join(root, "bin")})
	return server.Serve(context.Background(), mux.Pipes{Reader: os.Stdin, Writer: os.Stdout})
}

// takeOver kills the far end of an earlier link, which may not have noticed that its daemon is gone.
// The kernel says which process that is: the one that holds the site's lock.
func takeOver(root string) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(root, "link.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(process.KillTimeout); time.Now().Before(deadline); time.Sleep(process.Recheck) {
		lock := syscall.Flock_t{Type: syscall.F_WRLCK}
		if err = syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &lock); err == nil {
			return file, nil
		}
		if syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &lock) == nil && lock.Type != syscall.F_UNLCK && holdsSite(int(lock.Pid), root) {
			_ = syscall.Kill(int(lock.Pid), syscall.SIGKILL) // it may have just ended
		}
	}
	return nil, errors.Join(errors.New("the far end of an earlier link does not end"), err, file.Close())
}

// holdsSite checks a pid from a lock, which on a shared file system may be another machine's.
func holdsSite(pid int, root string) bool {
	return pid > 1 && process.Member{PID: pid}.Has("AGENTD_SITE="+root)
}

// stopSite ends all that runs in a site, and keeps the run folders.
func stopSite(root string) error {
	lock, err := takeOver(root)
	if err != nil {
		return err
	}
	defer lock.Close()
	paths := config.In(root)
	folders, err := keeper.Runs(paths.Runs)
	var runs []*keeper.Run
	for _, folder := range folders {
		if run, err := keeper.Adopt(folder); err == nil { // the others are ended below
			run.Stop()
			runs = append(runs, run)
		}
	}
	for _, run := range runs {
		<-run.Done()
	}
	process.EndLeftovers(paths.Processes)
	(&process.Tree{Markers: []string{siteVariable + "=" + root}}).End(syscall.SIGTERM, process.DefaultGrace)
	if folder := filepath.Dir(paths.Socket); folder != root { // as for a root whose path is too long for a socket
		_, _ = os.Remove(paths.Socket), os.Remove(folder)
	}
	return err
}

// localize gives a process this machine's environment below its own, and this machine's program if home's path names none.
func (s *Server) localize(spec *process.Spec) {
	if s.env == nil || len(spec.Command) == 0 {
		return
	}
	spec.Env = s.env.With(spec.Env)
	if _, err := spec.Env.Find(spec.Command[0]); errors.Is(err, process.ErrMissing) || errors.Is(err, process.ErrNotExecutable) {
		spec.Command[0] = filepath.Base(spec.Command[0])
	}
}

func (s *Server) serveCopy(ctx context.Context, conn *link.Conn, request link.Copy) (err error) {
	var answer any
	switch c := (twin.Copy{Folders: request.Folders, Dir: filepath.Join(s.paths.Home, "copy")}); {
	case request.Delivery != nil:
		answer, err = c.Receive(ctx, *request.Delivery, conn.Reader(link.Input))
	case request.Extras:
		err = c.Extract(conn.Reader(link.Input))
	default:
		answer, err = c.Look(ctx, request.Branch)
	}
	if err != nil {
		return err
	}
	return cmp.Or(json.NewEncoder(conn.Writer(link.Output)).Encode(answer), conn.Send(link.Done, nil))
}
