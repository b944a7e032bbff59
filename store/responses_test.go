package store

import (
	"errors"
	"fmt"
	"testing"
)

func TestAResponseIsFoundWhereverItsFilingStopped(t *testing.T) {
	db, path := released(t)
	_, err := db.ExecContext(t.Context(), `INSERT INTO spend (session_id, project_id, time, model, input_tokens, output_tokens,
		cache_read_tokens, cache_write_tokens, key) VALUES ('s', '', 0, 'm', 0, 0, 0, 0, 'r0')`)
	must(t, errors.Join(err, db.Close()))
	s := openAt(t, path)
	defer s.Close()
	exec := func(query string) { must(t, s.Write(t.Context(), func(tx *Tx) error { return tx.exec(query) })) }
	const count = fileAtOnce + 2
	must(t, s.Write(t.Context(), func(tx *Tx) (err error) {
		for i := 1; i < count; i++ {
			err = errors.Join(err, tx.AddSpend(Spend{Key: fmt.Sprint("r", i), Input: int64(i)}), tx.AddSpend(Spend{}))
		}
		return err
	}))
	want := func(r *Responses, unfiled int) {
		t.Helper()
		must(t, s.Read(t.Context(), func(tx *Tx) error {
			must(t, r.CatchUp(tx))
			for i := range count {
				if found, err := r.Find(tx, fmt.Sprint("r", i)); err != nil || found.Input != int64(i) {
					t.Fatalf("response %d is %+v, %v", i, found, err)
				}
			}
			if _, err := r.Find(tx, ""); !errors.Is(err, ErrNotFound) || len(r.unfiled) != unfiled {
				t.Errorf("a response without a name gives %v; %d are held, want %d", err, len(r.unfiled), unfiled)
			}
			return nil
		}))
	}

	var first, afterCrash Responses
	want(&first, count-1)
	must(t, first.File(t.Context(), s, 2*count))
	want(&first, count-1)

	exec(`CREATE TRIGGER fail BEFORE INSERT ON responses WHEN new.key = 'r999' BEGIN SELECT RAISE(ABORT, 'no'); END`)
	if first.File(t.Context(), s, 1) == nil {
		t.Error("the last commit was meant to fail")
	}
	want(&first, count-1)
	want(&afterCrash, count-1)

	exec(`DROP TRIGGER fail`)
	must(t, afterCrash.File(t.Context(), s, 1))
	want(&afterCrash, 0)
	want(new(Responses), 0)
}
