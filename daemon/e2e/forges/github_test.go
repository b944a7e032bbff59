package forges

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
)

// startGitHub answers as version 2022-11-28 of GitHub's REST API does, at the path of an Enterprise Server.
func startGitHub(t *testing.T, d *harness.Daemon, f *front) forge {
	t.Helper()
	s := newStandIn(t, d, f, "github", "gh", func(r *http.Request) bool {
		return r.Header.Get("Authorization") == "token "+dummyToken || strings.HasPrefix(r.URL.Path, "/blobs/")
	})
	const repo = "/api/v3/repos/" + upstream
	someone := harness.Fields{"login": "someone"}
	show := func(p *pull) harness.Fields {
		state := "open"
		if p.closed {
			state = "closed"
		}
		owner, _, _ := strings.Cut(p.Repo, "/")
		return harness.Fields{
			"number": p.Number, "html_url": fmt.Sprintf("%s/%s/pull/%d", s.url, upstream, p.Number), "title": p.Title, "body": p.Body, "state": state, "draft": p.Draft,
			"updated_at": stamp(p.updated), "merged_at": orNull(p.merged != "", stamp(p.updated)),
			"merge_commit_sha": p.merged + strings.Repeat("e", 40-len(p.merged)), // until the merge, that of a trial
			"head":             harness.Fields{"label": owner + ":" + p.Branch, "ref": p.Branch, "sha": p.head, "repo": harness.Fields{"full_name": p.Repo}},
			"base":             harness.Fields{"label": "acme:" + p.Base, "ref": p.Base, "repo": harness.Fields{"full_name": upstream}},
		}
	}
	whole := func(p *pull, mergeable any) harness.Fields {
		fields := show(p)
		fields["mergeable"], fields["comments"], fields["review_comments"] = mergeable, 0, len(p.comments)
		return fields
	}
	s.mux.HandleFunc("GET /api/v3/user", func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, harness.Fields{"login": "me"}) })
	s.mux.HandleFunc("GET "+repo+"/pulls", func(w http.ResponseWriter, r *http.Request) {
		var found []harness.Fields
		for _, p := range slices.Backward(s.all) {
			if shown := show(s.current(p)); shown["head"].(harness.Fields)["label"] == r.FormValue("head") && (!p.closed || r.FormValue("state") == "all") {
				found = append(found, shown)
			}
		}
		answer(w, http.StatusOK, s.page(w, r, found))
	})
	s.mux.HandleFunc("POST "+repo+"/pulls", func(w http.ResponseWriter, r *http.Request) {
		var asked struct {
			Title, Body, Head, Base string
			Draft                   bool
		}
		err := json.NewDecoder(r.Body).Decode(&asked)
		p := proposed{Title: asked.Title, Body: asked.Body, Base: asked.Base, Repo: upstream, Branch: asked.Head, Draft: asked.Draft}
		if owner, branch, ok := strings.Cut(asked.Head, ":"); ok {
			p.Repo, p.Branch = owner+"/shop", branch
		}
		if added := s.add(p); err == nil && added != nil {
			answer(w, http.StatusCreated, whole(added, nil))
		} else {
			answer(w, http.StatusUnprocessableEntity, harness.Fields{"message": "Validation Failed", "errors": []harness.Fields{{"field": "head", "code": "invalid"}}})
		}
	})
	s.onPull("GET "+repo+"/pulls/{number}", func(_ http.ResponseWriter, _ *http.Request, p *pull) any {
		s.current(p)
		return whole(p, orNull(!p.closed, !p.conflict))
	})
	s.onPull("PATCH "+repo+"/pulls/{number}", func(_ http.ResponseWriter, r *http.Request, p *pull) any {
		var asked struct{ Base string }
		if json.NewDecoder(r.Body).Decode(&asked) == nil {
			p.Base = asked.Base
		}
		return whole(p, nil)
	})
	s.onPull("GET "+repo+"/pulls/{number}/reviews", func(w http.ResponseWriter, r *http.Request, p *pull) any {
		reviews := []harness.Fields{{"id": 1, "user": harness.Fields{"login": "me"}, "state": "PENDING", "body": "A draft"}}
		if p.approved {
			reviews = append(reviews, harness.Fields{"id": 2, "user": someone, "state": "APPROVED", "body": "", "submitted_at": stamp(p.updated)})
		}
		return s.page(w, r, reviews)
	})
	s.onPull("GET "+repo+"/issues/{number}/comments", func(w http.ResponseWriter, r *http.Request, _ *pull) any { return s.page(w, r, nil) })
	s.onPull("GET "+repo+"/pulls/{number}/comments", func(w http.ResponseWriter, r *http.Request, p *pull) any {
		var comments []harness.Fields
		for i, c := range p.comments {
			comments = append(comments, harness.Fields{
				"id": i + 1, "user": someone, "body": c.body, "path": c.path, "line": orNull(c.head == p.head, c.line), "original_line": c.line,
				"side": "RIGHT", "subject_type": "line", "diff_hunk": "@@ -0,0 +1,2 @@\n+apples", "created_at": stamp(p.updated),
			})
		}
		return s.page(w, r, comments)
	})
	s.mux.HandleFunc("GET "+repo+"/commits/{sha}/status", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, harness.Fields{"state": "pending", "total_count": 0, "statuses": []any{}}) // pending, for want of any
	})
	s.mux.HandleFunc("GET "+repo+"/commits/{sha}/check-runs", func(w http.ResponseWriter, r *http.Request) {
		log, ended := s.logs[r.PathValue("sha")]
		run := harness.Fields{
			"id": slices.Index(s.jobs, r.PathValue("sha")) + 1, "name": "test", "status": "queued", "conclusion": nil,
			"app": harness.Fields{"slug": "github-actions"}, "output": harness.Fields{"title": nil, "summary": nil, "text": nil},
		}
		if ended && log == "" {
			run["status"], run["conclusion"] = "completed", "success"
		} else if ended {
			run["status"], run["conclusion"] = "completed", "failure"
		}
		answer(w, http.StatusOK, harness.Fields{"total_count": 1, "check_runs": []any{run}})
	})
	s.mux.HandleFunc("GET "+repo+"/actions/jobs/{id}/logs", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, s.url+"/blobs/"+r.PathValue("id"), http.StatusFound)
	})
	s.mux.HandleFunc("GET /blobs/{id}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		_, _ = io.WriteString(w, "\ufeff"+s.logOf(r, "2026-01-02T03:04:05.6789012Z "))
	})
	s.onIssues(repo+"/issues", func(i issue) harness.Fields {
		return harness.Fields{
			"number": i.number, "html_url": fmt.Sprintf("%s/%s/issues/%d", s.url, upstream, i.number), "title": i.title, "body": orNull(i.body != "", i.body),
			"state": "open", "user": someone, "labels": []harness.Fields{{"name": i.label}},
		}
	})
	return s
}
