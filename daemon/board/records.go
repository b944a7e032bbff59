package board

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"agentd/daemon/problem"
	"agentd/store"
)

// Record is a text that an agent stored for later.
type Record struct {
	ID        string         `json:"id"`
	ProjectID string         `json:"project_id"`
	Content   string         `json:"content"`
	AgentID   string         `json:"agent_id" doc:"Any name that its author wants to find it by"`
	Tags      []string       `json:"tags"`
	Metadata  map[string]any `json:"metadata,omitempty"`
	Author    Actor          `json:"author"`
	CreatedAt time.Time      `json:"created_at"`
}

// NewRecord is a record to store.
type NewRecord struct {
	Content  string         `json:"content"`
	AgentID  string         `json:"agent_id,omitempty"`
	Tags     []string       `json:"tags,omitempty"`
	Metadata map[string]any `json:"metadata,omitempty"`
}

// AddRecord stores a record.
func (s *Service) AddRecord(ctx context.Context, by Actor, projectID string, n NewRecord) (Record, error) {
	err := cmp.Or(checkRequired("content", n.Content, maxRecord), checkLength("agent_id", n.AgentID, maxLine),
		checkLength("tags", encode(n.Tags), maxBrief), checkLength("metadata", encode(n.Metadata), maxBrief))
	if err != nil {
		return Record{}, err
	}
	r := Record{ProjectID: projectID, Content: n.Content, AgentID: n.AgentID, Tags: distinct(n.Tags), Metadata: n.Metadata, Author: by}
	return writeIn(ctx, s, projectID, func(c *change) (_ Record, err error) {
		if r.ID, err = c.newID("r"); err != nil {
			return r, err
		}
		r.CreatedAt = now()
		return r, c.AddRecord(r.ID, projectID, r.AgentID, r.CreatedAt, encode(r))
	})
}

// Record returns one record.
func (s *Service) Record(ctx context.Context, by Actor, id string) (r Record, err error) {
	doc, err := store.Get(ctx, s.Store, func(tx *store.Tx) (string, error) { return tx.Record(id) })
	if err == nil {
		err = json.Unmarshal([]byte(doc), &r)
	}
	if errors.Is(err, store.ErrNotFound) || err == nil && !by.sees(r.ProjectID) {
		return Record{}, problem.NotFound("unknown_record", "no record has the id %q; list the project's records to see their ids", id)
	}
	return r, err
}

// DeleteRecord removes a record.
func (s *Service) DeleteRecord(ctx context.Context, id string) error {
	if _, err := s.Record(ctx, User(), id); err != nil {
		return err
	}
	return s.do(ctx, func(c *change) error { return c.DeleteRecord(id) })
}

// Records lists a project's records, newest first.
func (s *Service) Records(ctx context.Context, f store.HistoryFilter) ([]Record, error) {
	f.Sessions = false
	rows, err := read(ctx, s, f.ProjectID, func(tx *store.Tx) ([]store.HistoryRow, error) { return tx.History(f) })
	docs := make([]string, len(rows))
	for i, row := range rows {
		docs[i] = row.Doc
	}
	return decodeAll[Record](docs, err)
}
