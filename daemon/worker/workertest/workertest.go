// Package workertest is what a service's unit tests stand on: a real store, a feed and workers.
// It works inside a synctest bubble, where retries take no time.
package workertest

import (
	"database/sql"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"agentd/daemon/worker"
	"agentd/patch"
	"agentd/store"
)

// Rig is closed when its test ends.
type Rig struct {
	*worker.Group
	Store *store.Store

	t    *testing.T
	path string
}

// New returns a rig whose workers have not started.
func New(t *testing.T) *Rig {
	r := &Rig{Group: &worker.Group{Log: slog.New(slog.DiscardHandler), Feed: patch.NewFeed()}, t: t, path: filepath.Join(t.TempDir(), "agentd.db")}
	var err error
	r.Store, err = store.Open(t.Context(), r.path)
	r.Must(err)
	t.Cleanup(func() { r.Must(r.Store.Close()) })
	return r
}

// Start runs the workers until the test ends.
func (r *Rig) Start() { r.t.Cleanup(r.Group.Start()) }

// Must ends the test on an error.
func (r *Rig) Must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// Exec changes the database behind the store's back.
func (r *Rig) Exec(statement string, args ...any) {
	r.t.Helper()
	db, err := sql.Open("sqlite", r.path)
	r.Must(err)
	defer db.Close()
	_, err = db.Exec(statement, args...)
	r.Must(err)
}

// Break makes every use of a table fail until repair is called.
func (r *Rig) Break(table string) (repair func()) {
	r.Exec("ALTER TABLE " + table + " RENAME TO broken")
	return func() { r.Exec("ALTER TABLE broken RENAME TO " + table) }
}

// WantAlerts checks the ids of the alerts that are raised, in sorted order.
func (r *Rig) WantAlerts(ids ...string) {
	r.t.Helper()
	var got []string
	for _, alert := range r.Feed.Alerts() {
		got = append(got, alert.ID)
	}
	if strings.Join(got, " ") != strings.Join(ids, " ") {
		r.t.Errorf("alerts %v, want %v", r.Feed.Alerts(), ids)
	}
}
