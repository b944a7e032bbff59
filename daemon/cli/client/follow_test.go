package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

// connection is what a stand-in daemon sends on one socket before it drops it, and what it stores meanwhile.
type connection struct {
	since  string // the cursor that it must be asked for
	frames []string
	stored []string
}

func dialer(server *httptest.Server) client.Dialer {
	return func(ctx context.Context) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
	}
}

// serve plays the connections in turn, and then says that the session is gone.
func serve(t testing.TB, connections ...connection) *client.Client {
	next, stored := make(chan connection, len(connections)), make(chan []string, 1)
	for _, c := range connections {
		next <- c
	}
	close(next)
	stored <- nil
	entries := func() []string {
		all := <-stored
		stored <- all
		return all
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/api/v1/sessions/s/stream", func(w http.ResponseWriter, r *http.Request) {
		c, more := <-next
		if !more {
			http.Error(w, `{"code":"unknown_session","detail":"it is gone"}`, http.StatusNotFound)
			return
		}
		<-stored
		stored <- c.stored
		if since := r.FormValue("since"); since != c.since {
			t.Errorf("since = %q, want %q", since, c.since)
		}
		socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			t.Error(err)
			return
		}
		defer socket.Close()
		for _, frame := range c.frames {
			_ = socket.WriteMessage(websocket.TextMessage, []byte(frame)) // a reader that left early misses them
		}
	})
	mux.HandleFunc("/api/v1/sessions/s/entries", func(w http.ResponseWriter, r *http.Request) {
		after, _ := strconv.Atoi(r.FormValue("after"))
		fmt.Fprintf(w, `{"items":[%s]}`, entries()[after+1]) // pages of one
	})
	mux.HandleFunc("/api/v1/sessions/s/entries/{index}", func(w http.ResponseWriter, r *http.Request) {
		index, _ := strconv.Atoi(r.PathValue("index"))
		fmt.Fprint(w, entries()[index])
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return client.New(dialer(server))
}

const ready = `{"Ready":true}`

func said(index int, text string) string {
	return fmt.Sprintf(`{"index":%d,"type":"user","id":%[2]q,"content":%[2]q}`, index, text)
}

func growing(index int, text string) string {
	return fmt.Sprintf(`{"index":%d,"type":"assistant","chunks":[%q]}`, index, text)
}

func add(cursor, path, value string) string {
	return fmt.Sprintf(`{"JsonPatch":[{"op":"add","path":%q,"value":%s}],"cursor":%q}`, path, value, cursor)
}

func snapshot(cursor string, count int, entries ...string) string {
	for i, text := range entries {
		var entry providers.Entry
		_ = json.Unmarshal([]byte(text), &entry)
		entries[i] = fmt.Sprintf(`"%d":%s`, entry.Index, text)
	}
	return fmt.Sprintf(`{"JsonPatch":[{"op":"add","path":"/session","value":{"entry_count":%d}},{"op":"add","path":"/entries","value":{%s}}],"cursor":%q}`,
		count, strings.Join(entries, ","), cursor)
}

func TestFollow(t *testing.T) {
	a, b, c, d, e := said(0, "a"), said(1, "b"), said(2, "c"), said(3, "d"), said(4, "e")
	for name, tt := range map[string]struct {
		from        int
		connections []connection
		want        string
	}{
		"chunks, and a reconnection from the last cursor": {0, []connection{
			{frames: []string{snapshot("1", 1, growing(0, "x")), ready, `{"finished":true}`, add("2", "/entries/0/chunks/-", `"y"`)}},
			{since: "2", frames: []string{add("3", "/entries/1", b), add("3", "/entries/0/chunks/-", `"z"`), ready, add("4", "/entries/0/undone", "true")}},
		}, "0:x 0+y 0+z 1:b 0:xyz"},
		"a catch-up that is cut short is given with the next": {0, []connection{
			{frames: []string{snapshot("1", 0), ready}},
			{since: "1", frames: []string{add("2", "/entries/0", a)}},
			{since: "2", frames: []string{add("3", "/entries/1", b), ready}},
		}, "0:a 1:b"},
		"what lies before the window is fetched, and what lies before the start only if unsettled": {2, []connection{
			{frames: []string{snapshot("1", 5, growing(0, "x"), b, e), ready}, stored: []string{a, b, c, d, e}},
		}, "0:x 2:c 3:d 4:e"},
		"a replacing snapshot leaves no gap, and settles what was growing": {0, []connection{
			{frames: []string{snapshot("1", 3, a, growing(1, "x"), c), ready}},
			{since: "1", frames: []string{snapshot("9", 5, e), ready}, stored: []string{a, b, c, d, e}},
		}, "0:a 1:x 2:c 1:b 3:d 4:e"},
		"a restart on a live socket": {0, []connection{
			{frames: []string{snapshot("1", 1, a), ready, snapshot("2", 0), add("3", "/entries/0", said(0, "new"))}},
		}, "0:a restarted 0:new"},
		"a restart that has outgrown the old conversation": {0, []connection{
			{frames: []string{snapshot("1", 1, a), ready}},
			{since: "1", frames: []string{snapshot("2", 2, b), ready}, stored: []string{said(0, "new"), b}},
		}, "0:a restarted 0:new 1:b"},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for update, err := range serve(t, tt.connections...).Follow(t.Context(), "s", tt.from) {
				if err != nil && !problem.Is(err, problem.UnknownSession) {
					t.Fatal(err)
				}
				if update.Restarted {
					got = append(got, "restarted")
				}
				for _, change := range update.Changes {
					if change.Entry == nil {
						got = append(got, fmt.Sprintf("%d+%s", change.Index, change.Chunk))
					} else {
						got = append(got, fmt.Sprintf("%d:%s%s", change.Index, change.Entry.Content, strings.Join(change.Entry.Chunks, "")))
					}
				}
			}
			if strings.Join(got, " ") != tt.want {
				t.Errorf("got %v, want %s", got, tt.want)
			}
		})
	}
}

func TestErrors(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.EscapedPath() != "/api/v1/tasks/a%2Fb" {
			panic(http.ErrAbortHandler)
		}
		http.Error(w, `{"code":"taken","detail":"100% taken","data":["x"]}`, http.StatusConflict)
	}))
	defer server.Close()
	c := client.New(dialer(server))

	_, err := client.Call(t.Context(), c, route.GetTask, route.On("a/b"))
	refusal, _ := errors.AsType[*problem.Error](err)
	if refusal == nil || fmt.Sprintf("%d %s %s %s", refusal.Status, refusal.Code, refusal.Message, refusal.Data) != `409 taken 100% taken ["x"]` {
		t.Errorf("a refusal = %#v", err)
	}
	if _, err := client.Call(t.Context(), c, route.RotateToken, route.None{}); !errors.Is(err, client.ErrDisconnected) {
		t.Errorf("with no answer: %v", err)
	}
	absent := client.New(client.Unix("no.sock"))
	if _, err := client.Call(t.Context(), absent, route.GetDaemon, route.None{}); !errors.Is(err, client.ErrNoDaemon) {
		t.Errorf("with no daemon: %v", err)
	}
}

// BenchmarkChunks shows that a chunk costs the same however long its entry is.
func BenchmarkChunks(b *testing.B) {
	for _, count := range []int{1000, 16000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			frames := []string{snapshot("1", 1, growing(0, "x")), ready}
			for range count {
				frames = append(frames, add("2", "/entries/0/chunks/-", `"word "`))
			}
			for b.Loop() {
				for range serve(b, connection{frames: frames}).Follow(b.Context(), "s", 0) { //nolint:errcheck // reading is the work
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/chunk")
		})
	}
}
