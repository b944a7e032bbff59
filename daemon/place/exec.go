package place

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"agentd/daemon/place/link"
	"agentd/daemon/system/process"
)

// Ports is how many a worktree has. The first is forwarded while its site is linked, and the others while its dev command runs.
const Ports = 10

// admit links the site, and has its kind prepare for a job. The caller occupies the site.
func (s *Site) admit(ctx context.Context, job *Job) (done func(), err error) {
	kind, err := s.service.Kind(s.Place)
	if err == nil {
		_, err = s.connect(ctx)
	}
	if err == nil {
		err = s.update(func(r *record) { r.Used = true }) // a fetch may have cleared it since the site was sent its work
	}
	if err != nil {
		return nil, err
	}
	if job.Dir = s.Path(job.Dir); s.Remote() {
		s.translate(job)
	}
	return kind.Prepare(ctx, s, job)
}

// command is a process in the place that ends with its connection.
type command struct {
	*link.Conn
	site  *Site
	mark  string
	leave func()
}

func (s *Site) start(ctx context.Context, job Job, e link.Exec) (_ *command, err error) {
	unuse, vacate, done := s.use(), s.occupy(), func() {}
	c := &command{site: s, mark: cmp.Or(job.Mark, rand.Text()), leave: sync.OnceFunc(func() {
		done()
		vacate()
		unuse()
	})}
	job.Mark = c.mark
	prepared, err := s.admit(ctx, &job)
	if err == nil {
		done, e.Spec = prepared, job.Spec
		c.Conn, err = s.request(ctx, link.Request{Exec: &e}, new(any))
	}
	if err != nil {
		c.leave()
		return nil, s.explain(err)
	}
	return c, nil
}

// wait passes the output on, and returns how the process ended.
func (c *command) wait(stdout, stderr io.Writer) error {
	for {
		kind, payload, err := c.Receive()
		var status link.Status
		switch kind {
		case link.Output:
			_, _ = stdout.Write(payload)
		case link.Stderr:
			_, _ = stderr.Write(payload)
		case link.Value:
			if err = link.Decode(payload, &status); err == nil && status != 0 {
				return status
			}
			return c.site.explain(err)
		}
		if err != nil {
			return c.site.explain(err)
		}
	}
}

// Run implements Runner.
func (s *Site) Run(ctx context.Context, job Job, stdio process.Stdio) error {
	c, err := s.start(ctx, job, link.Exec{Input: stdio.In != nil, Merged: stdio.Out == stdio.Err})
	if err != nil {
		return err
	}
	defer c.leave()
	defer c.Close()
	for port := 1; port < Ports && job.Purpose == ForDev; port++ {
		defer s.forward(s.stored().Port + port)()
	}
	if stdio.In != nil {
		go func() {
			_, _ = io.Copy(c.Writer(link.Input), stdio.In) // it need not read it all
			_ = c.Send(link.Done, nil)
		}()
	}
	unwatch := context.AfterFunc(ctx, func() { c.Close() })
	err = c.wait(cmp.Or(stdio.Out, io.Discard), cmp.Or(stdio.Err, io.Discard))
	if !unwatch() {
		s.End(c.mark)
		return ctx.Err()
	}
	return err
}

// End implements Runner. It links nothing: commands end with their link, and what a set-up has left ends with the site.
func (s *Site) End(mark string) {
	if s.Linked() {
		s.tell(link.Request{End: &link.End{Mark: mark}})
	}
}

// tell makes a request that ends processes, and waits as long as that may take. A link that breaks meanwhile ends them too.
func (s *Site) tell(request link.Request) {
	defer s.use()()
	ctx, cancel := context.WithTimeout(s.service.ctx, process.DefaultGrace+process.KillTimeout)
	defer cancel()
	if conn, err := s.request(ctx, request, new(any)); err == nil {
		_ = conn.Close()
	}
}

// Terminal implements Runner.
func (s *Site) Terminal(ctx context.Context, job Job) (Terminal, error) {
	job.Terminal = true
	c, err := s.start(ctx, job, link.Exec{})
	if err != nil {
		return nil, err
	}
	output, shown := io.Pipe()
	t := &terminal{command: c, output: output, exited: make(chan struct{})}
	go func() {
		defer close(t.exited)
		defer shown.Close()
		t.outcome = c.wait(shown, shown)
	}()
	return t, nil
}

type terminal struct {
	*command
	output  *io.PipeReader
	outcome error // set before exited is closed
	exited  chan struct{}
}

func (t *terminal) Read(buffer []byte) (int, error) { return t.output.Read(buffer) }

func (t *terminal) Type(keys []byte) error {
	_ = t.SetWriteDeadline(time.Now().Add(process.InputTimeout))
	var timeout interface{ Timeout() bool }
	if _, err := t.Writer(link.Input).Write(keys); errors.As(err, &timeout) && timeout.Timeout() {
		return os.ErrDeadlineExceeded
	}
	return nil
}

func (t *terminal) Resize(cols, rows uint16) {
	_ = t.SetWriteDeadline(time.Now().Add(process.InputTimeout))
	_ = t.SendJSON(link.Resize, link.Size{Cols: cols, Rows: rows}) // it fails only once the shell is gone
}

func (t *terminal) Wait() error {
	<-t.exited
	return t.outcome
}

func (t *terminal) End() {
	defer t.leave()
	_ = t.Close() // the far end hangs up on the shell
	_ = t.output.Close()
	t.site.End(t.mark)
}
