package forges

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
)

// startGitLab answers with the fields of GitLab's own entities in lib/api.
func startGitLab(t *testing.T, d *harness.Daemon, f *front) forge {
	t.Helper()
	s := newStandIn(t, d, f, "gitlab", "glab", func(r *http.Request) bool { return r.Header.Get("Private-Token") == dummyToken })
	const repo = "/api/v4/projects/acme%2Fshop"
	ids, someone := map[string]int{upstream: 7, fork: 8}, harness.Fields{"username": "someone"}
	show := func(p *pull) harness.Fields {
		state, status := "opened", "mergeable"
		switch {
		case p.merged != "":
			state, status = "merged", "not_open"
		case p.closed:
			state, status = "closed", "not_open"
		case p.conflict:
			status = "conflict"
		}
		return harness.Fields{
			"id": 1000 + p.Number, "iid": p.Number, "web_url": fmt.Sprintf("%s/%s/-/merge_requests/%d", s.url, upstream, p.Number), "title": p.Title, "description": p.Body,
			"state": state, "draft": p.Draft, "sha": p.head, "source_branch": p.Branch, "target_branch": p.Base,
			"source_project_id": ids[p.Repo], "target_project_id": ids[upstream], "has_conflicts": p.conflict, "detailed_merge_status": status,
			"merge_commit_sha": nil, "squash_commit_sha": orNull(p.merged != "", p.merged), "merged_at": orNull(p.merged != "", stamp(p.updated)),
			"updated_at": stamp(p.updated), "user_notes_count": len(p.comments),
		}
	}
	s.mux.HandleFunc("GET /api/v4/user", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, harness.Fields{"username": "me"})
	})
	s.mux.HandleFunc("GET /api/v4/projects/{path}", func(w http.ResponseWriter, r *http.Request) {
		answer(w, http.StatusOK, harness.Fields{"id": ids[r.PathValue("path")]})
	})
	s.mux.HandleFunc("GET "+repo+"/merge_requests", func(w http.ResponseWriter, r *http.Request) {
		var found []harness.Fields
		for _, p := range slices.Backward(s.all) {
			if p.Branch == r.FormValue("source_branch") {
				found = append(found, show(s.current(p)))
			}
		}
		answer(w, http.StatusOK, s.page(w, r, found))
	})
	s.mux.HandleFunc("POST /api/v4/projects/{path}/merge_requests", func(w http.ResponseWriter, r *http.Request) {
		var asked struct {
			Title, Description string
			Branch             string `json:"source_branch"`
			Base               string `json:"target_branch"`
			Target             int    `json:"target_project_id"`
		}
		source := r.PathValue("path")
		if json.NewDecoder(r.Body).Decode(&asked) != nil || r.Header.Get("Content-Type") != "application/json" || source != upstream && asked.Target != ids[upstream] {
			answer(w, http.StatusBadRequest, harness.Fields{"error": "source_branch is missing"})
		} else if added := s.add(proposed{0, asked.Title, asked.Description, asked.Base, source, asked.Branch, strings.HasPrefix(asked.Title, "Draft: ")}); added == nil {
			answer(w, http.StatusConflict, harness.Fields{"message": []string{"Another open merge request already exists for this source branch"}})
		} else {
			fresh := show(added)
			fresh["sha"], fresh["detailed_merge_status"] = nil, "preparing"
			answer(w, http.StatusCreated, fresh)
		}
	})
	s.onPull("GET "+repo+"/merge_requests/{number}", func(_ http.ResponseWriter, _ *http.Request, p *pull) any {
		fields, status := show(s.current(p)), "success"
		if s.logs[p.checked] != "" {
			status = "failed"
		}
		// After a push it is still the last one's.
		fields["head_pipeline"] = orNull(p.checked != "", harness.Fields{
			"id": slices.Index(s.jobs, p.checked) + 1, "project_id": ids[p.Repo], "sha": p.checked, "ref": p.Branch, "status": status,
		})
		return fields
	})
	s.onPull("PUT "+repo+"/merge_requests/{number}", func(_ http.ResponseWriter, r *http.Request, p *pull) any {
		var asked struct {
			Base string `json:"target_branch"`
		}
		if json.NewDecoder(r.Body).Decode(&asked) == nil {
			p.Base = asked.Base
		}
		return show(p)
	})
	s.onPull("GET "+repo+"/merge_requests/{number}/approvals", func(_ http.ResponseWriter, _ *http.Request, p *pull) any {
		by := []harness.Fields{}
		if p.approved {
			by = append(by, harness.Fields{"user": someone})
		}
		return harness.Fields{"approved": p.approved, "approved_by": by}
	})
	s.onPull("GET "+repo+"/merge_requests/{number}/notes", func(w http.ResponseWriter, r *http.Request, p *pull) any {
		notes := []harness.Fields{{"id": 1, "type": nil, "author": someone, "body": "added 1 commit", "system": true, "created_at": stamp(p.updated)}}
		for i, c := range p.comments {
			notes = append(notes, harness.Fields{
				"id": i + 2, "type": "DiffNote", "author": someone, "body": c.body, "system": false, "resolved": false, "created_at": stamp(p.updated),
				"position": harness.Fields{"head_sha": c.head, "old_path": c.path, "new_path": c.path, "old_line": nil, "new_line": c.line},
			})
		}
		return s.page(w, r, notes)
	})
	s.mux.HandleFunc("GET /api/v4/projects/7/pipelines/{id}/jobs", func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		answer(w, http.StatusOK, s.page(w, r, []harness.Fields{
			{"id": 900, "name": "lint", "status": "failed", "allow_failure": true},
			{"id": 901, "name": "build", "status": "success", "allow_failure": false},
			{"id": 902, "name": "deploy", "status": "skipped", "allow_failure": false},
			{"id": id, "name": "test", "status": "failed", "allow_failure": false, "failure_reason": "script_failure"},
		}))
	})
	s.mux.HandleFunc("GET /api/v4/projects/7/jobs/{id}/trace", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		_, _ = io.WriteString(w, "section_start:1767225600:step_script\r\x1b[0K"+s.logOf(r, ""))
	})
	s.onIssues(repo+"/issues", func(i issue) harness.Fields {
		return harness.Fields{
			"id": 1000 + i.number, "iid": i.number, "web_url": fmt.Sprintf("%s/%s/-/issues/%d", s.url, upstream, i.number), "title": i.title,
			"description": orNull(i.body != "", i.body), "state": "opened", "author": someone, "labels": []string{i.label},
		}
	}, "any")
	return s
}
