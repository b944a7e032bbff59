package process

import (
	"bufio"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// script runs in a folder of its own, which also identifies its processes.
func script(t *testing.T, text string) Spec {
	dir := t.TempDir()
	return Spec{Command: []string{"sh", "-c", text}, Dir: dir, Env: Env{"PATH=/usr/bin:/bin", "TEST=" + dir}, Grace: 100 * time.Millisecond}
}

func alive(spec Spec) int {
	members, _ := (&Tree{Markers: []string{"TEST=" + spec.Dir}}).Members()
	return len(members)
}

// begin starts a script, and returns once it has printed a line. The channel gets the end of Run.
func begin(ctx context.Context, t *testing.T, spec Spec) <-chan error {
	output, stdout, err := os.Pipe()
	must(t, err)
	defer output.Close()
	ended := make(chan error, 1)
	go func() {
		defer stdout.Close()
		ended <- Run(ctx, spec, Stdio{Out: stdout})
	}()
	_, err = bufio.NewReader(output).ReadString('\n')
	must(t, err)
	return ended
}

func TestRunLeavesNothing(t *testing.T) {
	for name, text := range map[string]string{
		"a child in a session of its own": "(setsid sleep 600 &); echo; sleep 600",
		"a process that ignores SIGTERM":  "trap '' TERM; echo; sleep 600",
		"a process that drops its mark":   "exec env -u " + markVariable + " sh -c 'sleep 600 & echo; wait'",
		"a success on SIGTERM":            "trap 'exit 0' TERM; echo; while :; do sleep 1; done",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		spec := script(t, text)
		spec.Background = true
		ended := begin(ctx, t, spec)
		cancel()
		if err := <-ended; err == nil || alive(spec) > 0 {
			t.Errorf("%s: got %v, with %d processes left", name, err, alive(spec))
		}
	}
	spec := script(t, "sleep 600 & exit 3")
	if _, _, err := Output(t.Context(), spec); Status(err) != 3 || alive(spec) > 0 {
		t.Errorf("after its own end: got %v, with %d processes left", err, alive(spec))
	}
}

func TestLeftoversAreThoseUnderWayOnThisRecord(t *testing.T) {
	defer records.Store(nil)
	other, dir := t.TempDir(), t.TempDir()
	Supervise(other)
	stranger := script(t, "echo; exec sleep 600")
	strangerEnded := begin(t.Context(), t, stranger)

	Supervise(dir)
	service := script(t, "sleep 600 &")
	service.Background, service.Mark = true, filepath.Base(filepath.Dir(service.Dir))
	must(t, Run(t.Context(), service, Stdio{}))
	defer End(service.Mark)
	stopped := begin(t.Context(), t, script(t, "trap 'exit 7' TERM; echo; kill -STOP $$"))
	// It can finish only once the others are being ended.
	check := script(t, "trap 'touch ended; exit' TERM; echo; while :; do sleep 1; done")
	finishing := script(t, "echo; until test -e "+check.Dir+"/ended; do sleep 0.01; done")
	finishing.Finish = true
	begin(t.Context(), t, check)
	finished := begin(t.Context(), t, finishing)

	if n := EndLeftovers(dir); n != 3 || alive(check) > 0 || alive(service) != 1 || alive(stranger) != 1 {
		t.Errorf("%d were ended, which left %d of the check, %d of the service and %d of another home", n, alive(check), alive(service), alive(stranger))
	}
	must(t, <-finished)
	if err := <-stopped; Status(err) != 7 {
		t.Errorf("a stopped process ended with %v, and not by its own clean-up", err)
	}
	EndLeftovers(other)
	if err := <-strangerEnded; Status(err) != 128+int(syscall.SIGTERM) {
		t.Errorf("by its own record, the other home's process ended with %v", err)
	}
}

func TestEnv(t *testing.T) {
	inherited := []string{"PATH=/bin", "A=1", "B=1", "GIT_DIR=/a/.git", "GIT_INDEX_FILE=index", "AGENTD_SESSION=outer", "malformed"}
	env := NewEnv(inherited, []string{"B=2", "GIT_WORK_TREE=/a", "PATH=/own:$PATH"}).With([]string{"C=$A", "PATH=${PATH}:/last"})
	if want := (Env{"A=1", "B=2", "C=$A", "PATH=/own:/bin:/last"}); !slices.Equal(env, want) {
		t.Errorf("got %q, want %q", env, want)
	}
}

func TestAProcessGetsOnlyItsOwnEnvironment(t *testing.T) {
	t.Setenv("INHERITED", "yes")
	if out, _, err := Output(t.Context(), Spec{Command: []string{"/bin/sh", "-c", `echo "[$INHERITED]"`}}); out != "[]\n" {
		t.Errorf("got %q, %v", out, err)
	}
	t.Chdir("/bin")
	if _, _, err := Output(t.Context(), Spec{Command: []string{"sh"}, Env: Env{"PATH=.::../bin"}}); !errors.Is(err, ErrNotOnPath) {
		t.Errorf("with only relative folders on its PATH: %v", err)
	}
}

func TestPersonalPath(t *testing.T) {
	home := t.TempDir()
	for _, dir := range []string{".git", ".nvm/.git", "shop/.git", "shop/lib/.git", "shop/bin"} {
		must(t, os.MkdirAll(filepath.Join(home, dir), 0o700))
	}
	must(t, os.Symlink("shop", filepath.Join(home, "link")))
	kept := home + "/bin:" + home + "/.nvm/bin:" + home + "/shopping/bin:/usr/bin"
	shell := Env{"HOME=" + home, "CONDA_PREFIX=/conda/envs/shop", "DIRENV_DIR=-/srv/blog",
		"PATH=bin::/conda/envs/shop/bin:/srv/blog/bin:/srv/x/node_modules/.bin:" + home + "/shop/bin:" + home + "/link/bin:" + kept}
	if got, want := shell.Personal(home+"/shop/lib/src"), (Env{"HOME=" + home, "PATH=" + kept}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
