package api

import (
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"

	"agentd/daemon/session"
)

// No service stands behind these routes, so a request that passed would panic.
func TestWhatIsOverALimitReachesNoService(t *testing.T) {
	_, socket, _ := Handlers(Services{Log: slog.New(slog.DiscardHandler), Sessions: new(session.Manager)})
	long := strings.Repeat("x", 4097)
	for _, tt := range []struct{ method, path, body, want string }{
		{"POST", "/sessions", `{"project_id": "p", "model": "` + strings.Repeat("x", 7<<20) + `"}`, "model: expected length <= 4096"},
		{"PATCH", "/sessions/s", `{"title": "` + long + `"}`, "title: expected length <= 4096"},
		{"GET", "/sessions?branch=" + long, "", "branch: expected length <= 4096"},
		{"POST", "/projects/p/claims", `{"paths": ["` + long + `"]}`, "paths[0]: expected length <= 4096"},
		{"POST", "/projects/p/tasks", `{"title": "t", "depends_on": [` + strings.Repeat(`"t1",`, 1000) + `"t1"]}`, "depends_on: expected array length <= 1000"},
		{"POST", "/projects/p/tasks", `{"title": "t", "depends_on": [` + strings.Repeat("1,", 100_000) + `1]}`, "more than 20000 names and values"},
		{"POST", "/sessions/s/approvals/r", `{"decision": "allow", "answers": {"q": "` + strings.Repeat(long, 17) + `"}}`, "answers.q"},
	} {
		answer := httptest.NewRecorder()
		socket.ServeHTTP(answer, httptest.NewRequest(tt.method, "/api/v1"+tt.path, strings.NewReader(tt.body)))
		got := strings.ReplaceAll(answer.Body.String(), `\u003c`, "<")
		if !strings.Contains(got, `"invalid_request"`) || !strings.Contains(got, tt.want) || len(got) > 1000 {
			t.Errorf("%s %.40s: got %.1000s, want %q", tt.method, tt.path, got, tt.want)
		}
	}
}
