package terminal_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace/terminal"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newService has the sessions "a" and "b" in dir, and "moved", whose folder is gone.
func newService(t *testing.T, env ...string) (service *terminal.Service, dir string) {
	dir = t.TempDir()
	folders := map[string]string{"a": dir, "b": dir, "moved": filepath.Join(dir, "gone")}
	service = terminal.New(terminal.Options{
		Env: append([]string{"PATH=/usr/bin:/bin", "HOME=" + dir}, env...),
		Folder: func(_ context.Context, id string) (string, error) {
			if folders[id] == "" {
				return "", problem.UnknownSession.New("no such session")
			}
			return folders[id], nil
		},
	})
	t.Cleanup(service.Close)
	return service, dir
}

func open(t *testing.T, service *terminal.Service, session string) (*terminal.Shell, string) {
	t.Helper()
	opened, err := service.Open(t.Context(), session)
	check(t, err)
	shell, err := service.Shell(session, opened.ID)
	check(t, err)
	return shell, opened.ID
}

// expect types a command, attaches as a new viewer and waits for the pattern.
func expect(t *testing.T, shell *terminal.Shell, command, pattern string) {
	t.Helper()
	check(t, shell.Type([]byte(command+"\n")))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var screen []byte
	wanted, found := regexp.MustCompile(pattern), errors.New("found")
	_, err := shell.Watch(ctx.Done(), func(output []byte) error {
		if screen = append(screen[max(0, len(screen)-1000):], output...); wanted.Match(screen) {
			return found
		}
		return nil
	})
	if !errors.Is(err, found) {
		t.Fatalf("no %q in %q: %v", pattern, screen[max(0, len(screen)-1000):], err)
	}
}

func TestAShellRunsInItsFolderAtItsSize(t *testing.T) {
	t.Parallel()
	service, dir := newService(t)
	shell, _ := open(t, service, "a")
	expect(t, shell, "pwd", regexp.QuoteMeta(dir))
	shell.Resize(132, 43)
	shell.Resize(0, 0)
	expect(t, shell, "stty size", `(?s)`+regexp.QuoteMeta(dir)+`.*43 132`)
}

func TestAnExitIsReportedAfterTheLastOutputThoughAChildHoldsTheTerminal(t *testing.T) {
	t.Parallel()
	service, _ := newService(t)
	shell, _ := open(t, service, "a")
	check(t, shell.Type([]byte("sleep 600 & echo $((6*7))-bye; exit 3\n")))
	for range 2 {
		var screen bytes.Buffer
		code, err := shell.Watch(t.Context().Done(), func(output []byte) error { _, err := screen.Write(output); return err })
		if code != 3 || err != nil || !bytes.Contains(screen.Bytes(), []byte("42-bye")) {
			t.Errorf("got %d, %v after %q", code, err, &screen)
		}
	}
	if list, err := service.List(t.Context(), "a"); err != nil || len(list) != 1 || !list[0].Exited || list[0].Title != "sh 1" {
		t.Errorf("List = %+v, %v", list, err)
	}
}

func TestAFloodPassesAStalledViewerAndCanBeInterrupted(t *testing.T) {
	t.Parallel()
	service, _ := newService(t)
	shell, _ := open(t, service, "a")
	stalled := make(chan struct{})
	go shell.Watch(t.Context().Done(), func([]byte) error { //nolint:errcheck // it only ends with the test
		close(stalled)
		<-t.Context().Done()
		return t.Context().Err()
	})
	expect(t, shell, "echo $((6*7))-before", "42-before")
	<-stalled
	expect(t, shell, "head -c 1500000 /dev/zero; yes $((6*7))-flood", "42-flood")
	check(t, shell.Type([]byte{'C' - '@'}))
	expect(t, shell, "echo $((6*7))-calm", "42-calm")
}

func TestEndingATerminalEndsAllThatItStarted(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*terminal.Service, string) error{
		"delete":         func(s *terminal.Service, id string) error { return s.Delete("a", id) },
		"delete session": func(s *terminal.Service, _ string) error { s.DeleteAll("a"); return nil },
		"daemon stops":   func(s *terminal.Service, _ string) error { s.Close(); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			service, dir := newService(t)
			other, _ := open(t, service, "b")
			shell, id := open(t, service, "a")
			held := filepath.Join(dir, "held")
			check(t, syscall.Mkfifo(held, 0o600))
			expect(t, shell, `exec 9<>held; trap '' HUP TERM; (nohup sleep 600 &); env -i /bin/sleep 600 & echo $((6*7))-up`, "42-up")
			check(t, end(service, id))

			if _, err := os.OpenFile(held, os.O_WRONLY|syscall.O_NONBLOCK, 0); !errors.Is(err, syscall.ENXIO) {
				t.Errorf("a process of the terminal still holds its FIFO: %v", err)
			}
			if _, err := service.Shell("a", id); !problem.Is(err, problem.UnknownTerminal) {
				t.Errorf("finding it afterwards returned %v", err)
			}
			if name != "daemon stops" {
				expect(t, other, "echo $((6*7))-on", "42-on")
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	service, _ := newService(t)
	refused := func(service *terminal.Service, session, code string) {
		t.Helper()
		if _, err := service.Open(t.Context(), session); problem.Code(err) != code {
			t.Errorf("opening in %q returned %v, want %s", session, err, code)
		}
	}
	refused(service, "nobody", "unknown_session")
	refused(service, "moved", "folder_missing")
	var id string
	for range terminal.MaxPerSession {
		_, id = open(t, service, "a")
	}
	refused(service, "a", "too_many_terminals")
	if err := service.Delete("b", id); !problem.Is(err, problem.UnknownTerminal) {
		t.Errorf("deleting another session's terminal returned %v", err)
	}
	service.Close()
	refused(service, "a", "shutting_down")

	broken, _ := newService(t, "SHELL=/no/such/shell")
	refused(broken, "a", "shell_failed")
}
