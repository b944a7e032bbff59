package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/team/notify"
	"agentd/daemon/wire"
	"agentd/providers"
)

// webhook is a server on loopback that passes on what it accepts.
type webhook struct {
	*httptest.Server
	t   *testing.T
	got chan notify.Notification
}

func newWebhook(t *testing.T, status func(*http.Request) int) *webhook {
	w := &webhook{t: t, got: make(chan notify.Notification, 100)}
	w.Server = httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		var n notify.Notification
		body, _ := io.ReadAll(r.Body) // a daemon may be killed meanwhile
		code := status(r)
		if reply.WriteHeader(code); code == http.StatusOK && json.Unmarshal(body, &n) == nil {
			w.got <- n
		}
	}))
	t.Cleanup(w.Close)
	return w
}

func (w *webhook) next(event string, words ...string) (n notify.Notification) {
	w.t.Helper()
	select {
	case n = <-w.got:
	case <-time.After(harness.Patience()):
		w.t.Fatalf("no notification of %s came", event)
	}
	equal(w.t, "the event of "+n.Text, n.Event, event)
	contains(w.t, "the message", n.Message, words...)
	return n
}

func TestNotifyTellsACommandAndAWebhook(t *testing.T) {
	t.Parallel()
	hook := newWebhook(t, func(r *http.Request) int {
		if r.Method != http.MethodPost || r.Header.Get("X-Key") != "dummy" || r.Header.Get("Content-Type") != "application/json" {
			return http.StatusForbidden
		}
		return http.StatusOK
	})
	d := harness.New(t, fmt.Sprintf("[notify]\ncommand = ['tell', 'a b']\nwebhook = %q\nheaders = {X-Key = 'dummy'}\non = %s", hook.URL,
		"['waiting', 'failed', 'finished', 'task_waiting', 'task_failed', 'task_done']"))
	d.Program("tell", `cat >> json; printf '%s|%s|%s\n' "$1" "$AGENTD_NOTIFY_EVENT" "$AGENTD_NOTIFY_MESSAGE" >> told`)
	d.Start()
	q := newShift(d, "")
	s := q.Session("demo", harness.Fields{"branch": "work", "title": "Log-in"})

	const awkward = "$(touch spliced) `touch spliced` \"; <!channel> 'é"
	s.Turn("@say " + awkward + "\x1b\x00")
	n := hook.next("finished")
	equal(t, "the notification", []string{n.Title, n.Message, n.SessionID, n.Branch, n.URL}, []string{"Log-in: finished", awkward, s.ID, "work", d.URL + "/sessions/" + s.ID})
	contains(t, "the text for a chat", n.Text, "&lt;!channel&gt;")
	harness.Eventually(t, "the command", func() bool { return d.User.Has("told") })

	q.Session("demo", harness.Fields{"ephemeral": true}).Turn("@say secret")
	s.Send("@ask Which way?|A|B")
	hook.next("waiting", "Which way?")
	harness.Eventually(t, "the command", func() bool { return strings.Contains(d.User.Read("told"), "Which way?") })
	s.Interrupt()
	s.Finish()
	s.Turn("@exit 3")
	hook.next("failed", "exited with code 3")
	s.Turn("@fail 500")
	hook.next("failed", "scripted failure 500")

	id := q.add("Queued", "@write work yes")
	q.set(harness.Fields{"enabled": true})
	q.await(id, wire.TaskDone)
	hook.next("finished")
	hook.next("task_done", id+" is done")

	harness.Eventually(t, "the command", func() bool { return strings.Contains(d.User.Read("told"), "task_done") })
	told := strings.Split(strings.TrimSpace(d.User.Read("told")), "\n")
	equal(t, "calls of the command", len(told), 6)
	equal(t, "its arguments and variables", told[0], "a b|finished|"+awkward)
	contains(t, "its input", d.User.Read("json"), `"id":"`+n.ID+`"`)
	equal(t, "text was run", d.User.Has("spliced"), false)
}

func TestNotifyDelaysNothingAndOutlastsACrash(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	hook := newWebhook(t, func(r *http.Request) int {
		switch calls.Add(1) {
		case 1:
			<-r.Context().Done()
			return http.StatusGatewayTimeout
		case 2:
			return http.StatusServiceUnavailable
		}
		return http.StatusOK
	})
	d := harness.New(t, fmt.Sprintf("[notify]\ncommand = ['stall']\nwebhook = %q\ntimeout = '1h'\non = ['finished']", hook.URL))
	d.Program("stall", `while kill -0 $PPID 2>/dev/null; do sleep 0.2; done`)
	d.Start()
	s := d.Project().Session("demo")
	s.Turn("@say one")
	harness.Eventually(t, "the first call", func() bool { return calls.Load() == 1 })
	s.Turn("@fail 500")
	equal(t, "a turn while both hooks hang", s.Turn("@say two").Outcome(), providers.Succeeded)

	d.Restart()
	hook.next("finished", "one")
	hook.next("finished", "two")
}

func TestNotifyShowsAHookThatFails(t *testing.T) {
	t.Parallel()
	hook := newWebhook(t, func(*http.Request) int { return http.StatusNotFound })
	d := harness.New(t, fmt.Sprintf("[notify]\ncommand = ['sh', '-c', 'setsid sleep 600 & sleep 600']\nwebhook = '%s/s3cret'\ntimeout = '2s'", hook.URL))
	d.Start()
	d.Project().Session("demo").Turn("@say hello")
	var status string
	harness.Eventually(t, "both alerts", func() bool {
		status = d.Run("status").Stdout
		return strings.Contains(status, "notify webhook failed") && strings.Contains(status, "did not end within 2s")
	})
	equal(t, "the address is shown", strings.Contains(status+d.Log(), "s3cret"), false)
}
