// Package search finds words in all conversations.
//
// The index follows the conversations from stored cursors, a moment behind and never in their
// way. Any text is a valid query. Results come newest first: ranking a common word would
// mean reading every entry that has it.
package search

import (
	"context"
	"encoding/hex"
	"strings"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

const (
	maxQueryBytes = 1000
	maxEntryBytes = 2 << 20
)

// Query is a search. Zero filters select all.
type Query struct {
	store.SearchScope
	Text                        string
	ProjectID, SessionID, Agent string
	Type                        providers.EntryType
	Limit, Offset               int
}

// Search returns the entries that hold every term. If no entry does, the terms are tried as prefixes.
func (x *Index) Search(ctx context.Context, q Query) ([]wire.SearchHit, error) {
	if len(q.Text) > maxQueryBytes {
		return nil, problem.InvalidQuery.New("a query may have at most %d bytes; search for a few words of it", maxQueryBytes)
	}
	terms := parse(q.Text)
	if len(terms) == 0 {
		return nil, nil
	}
	rows, err := store.Get(ctx, x.db, func(tx *store.Tx) ([]store.SearchHit, error) {
		exact, err := tx.Search(q.expression(terms), q.SearchScope, 1, 0)
		if err != nil {
			return nil, err
		}
		if len(exact) == 0 {
			terms = asPrefixes(terms)
		}
		return tx.Search(q.expression(terms), q.SearchScope, q.Limit, q.Offset)
	})
	if err != nil {
		return nil, err
	}
	hits, sessions := make([]wire.SearchHit, 0, len(rows)), map[string]wire.Session{}
	for _, row := range rows {
		s, known := sessions[row.SessionID]
		if !known {
			s, err = x.sessions.Get(ctx, row.SessionID)
			sessions[row.SessionID] = s
		}
		var e providers.Entry
		if err == nil {
			e, err = x.read(ctx, row.SessionID, row.Entry)
		}
		if problem.Code(err) != "" { // deleted meanwhile
			err = nil
			continue
		} else if err != nil {
			return nil, err
		}
		parts := snippet(textOf(e), terms)
		hits = append(hits, wire.SearchHit{
			SessionID: row.SessionID, Index: e.Index, Snippet: join(parts), Parts: parts, Type: e.Type, Time: e.Time, Undone: e.Undone,
			Title: s.Title, ProjectID: s.ProjectID, Branch: s.Branch, Agent: s.Agent,
		})
	}
	return hits, nil
}

// expression is the query in FTS5's syntax. Nothing that the user typed reaches it but letters and digits.
func (q Query) expression(terms []term) string {
	var all []string
	for _, t := range terms {
		phrase := `text:"` + strings.Join(t.words, " ") + `"`
		if t.prefix {
			phrase += "*"
		}
		all = append(all, phrase)
	}
	for _, tag := range tags(q.ProjectID, q.SessionID, q.Agent, q.Type) {
		all = append(all, "tags:"+tag)
	}
	return strings.Join(all, " AND ")
}

// tags are words of their own column, so that a filter narrows the search instead of sifting its results.
func tags(projectID, sessionID, agent string, kind providers.EntryType) (words []string) {
	for i, value := range []string{projectID, sessionID, agent, string(kind)} {
		if value != "" {
			words = append(words, "zz"+"psat"[i:i+1]+hex.EncodeToString([]byte(value)))
		}
	}
	return words
}

// read decodes a row. An entry counts whole, but a huge one only as far as lists show it.
func (x *Index) read(ctx context.Context, sessionID string, row store.Entry) (e providers.Entry, err error) {
	if err := wire.Decode(row.Data, &e); err != nil {
		return e, err
	}
	if e.Truncated && row.Size <= maxEntryBytes && row.Phase != store.Growing {
		return x.sessions.ReadEntry(ctx, sessionID, row.Index)
	}
	return e, nil
}
