package board

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"unicode"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/store"
	"agentd/xslices"
)

// AddRecord stores a record.
func (s *Service) AddRecord(ctx context.Context, by wire.Actor, projectID string, n wire.NewRecord) (wire.Record, error) {
	err := cmp.Or(checkRequired("content", n.Content, maxRecord), problem.CheckLength("agent_id", n.AgentID, MaxLine),
		problem.CheckLength("tags", wire.EncodeString(n.Tags), maxBrief), problem.CheckLength("metadata", wire.EncodeString(n.Metadata), maxBrief))
	if err != nil {
		return wire.Record{}, err
	}
	r := wire.Record{ProjectID: projectID, Content: n.Content, AgentID: n.AgentID, Tags: distinct(n.Tags), Metadata: n.Metadata, Author: by}
	return writeIn(ctx, s, projectID, func(c *change) (_ wire.Record, err error) {
		if r.ID, err = c.newID("r"); err != nil {
			return r, err
		}
		r.CreatedAt = store.Now()
		return r, c.AddRecord(r.ID, projectID, r.AgentID, r.CreatedAt, wire.EncodeString(r))
	})
}

// Record returns one record.
func (s *Service) Record(ctx context.Context, by wire.Actor, id string) (wire.Record, error) {
	r, err := store.Get(ctx, s.Store, func(tx *store.Tx) (wire.Record, error) { return store.Decode[wire.Record](tx.Record(id)) })
	if err == nil && (r.ID == "" || !by.Sees(r.ProjectID)) {
		return wire.Record{}, problem.UnknownRecord.New("no record has the id %q; list the project's records to see their ids", id)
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
func (s *Service) Records(ctx context.Context, f store.HistoryFilter) ([]wire.Record, error) {
	f.Sessions = false
	rows, err := read(ctx, s, f.ProjectID, func(tx *store.Tx) ([]store.HistoryRow, error) { return tx.History(f) })
	return store.DecodeAll[wire.Record](xslices.Map(rows, func(row store.HistoryRow) string { return row.Doc }), err)
}

// SearchRecords lists the records whose content or tags hold every word of a query, newest first.
func (s *Service) SearchRecords(ctx context.Context, projectID, query string, limit, offset int) ([]wire.Record, error) {
	words := strings.FieldsFunc(query, func(r rune) bool { return unicode.IsSpace(r) || r == '"' || r == '*' })
	if len(words) == 0 {
		return nil, nil
	}
	return store.DecodeAll[wire.Record](read(ctx, s, projectID, func(tx *store.Tx) ([]string, error) {
		return tx.SearchRecords(projectID, wire.EncodeString(words), limit, offset)
	}))
}

// Past is a record, or else a conversation.
type Past struct {
	Record  *wire.Record
	Session wire.Session
}

// History lists a project's records and conversations together, newest first.
func (s *Service) History(ctx context.Context, f store.HistoryFilter) (found []Past, err error) {
	f.Sessions = true
	rows, err := read(ctx, s, f.ProjectID, func(tx *store.Tx) ([]store.HistoryRow, error) { return tx.History(f) })
	for _, row := range rows {
		var past Past
		if row.Doc != "" {
			err = json.Unmarshal([]byte(row.Doc), &past.Record)
		} else if past.Session, err = s.Sessions.Get(ctx, row.ID); problem.Code(err) != "" {
			err = nil // deleted meanwhile
			continue
		}
		if err != nil {
			return nil, err
		}
		found = append(found, past)
	}
	return found, err
}

// Lookup returns the Record, Task, Note or session.Session that has an id, if the actor may see it.
func (s *Service) Lookup(ctx context.Context, by wire.Actor, id string) (found any, err error) {
	visible := true
	switch {
	case strings.HasPrefix(id, "r"): // a session's id is hexadecimal
		found, err = s.Record(ctx, by, id)
	case strings.HasPrefix(id, "t"):
		found, err = s.Task(ctx, by, id)
	case strings.HasPrefix(id, "n"):
		var n wire.Note
		n, err = s.Note(ctx, id)
		found, visible = n, by.Sees(n.ProjectID) && n.VisibleTo(by)
	default:
		var sess wire.Session
		sess, err = s.Sessions.Get(ctx, id)
		found, visible = sess, by.Sees(sess.ProjectID) && !sess.Ephemeral
	}
	if problem.Code(err) != "" || err == nil && !visible {
		return nil, problem.UnknownID.New("nothing in this project has the id %q; session_list and search_history return ids", quote.Excerpt(id, 100))
	}
	return found, err
}
