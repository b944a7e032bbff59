package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openAt(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(t.Context(), path)
	must(t, err)
	return s
}

func openTemp(t *testing.T) *Store {
	t.Helper()
	s := openAt(t, filepath.Join(t.TempDir(), "odd ?#% name.db"))
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func bareSession(id string) Session {
	return Session{SessionHead: SessionHead{ID: id}, Status: "dormant", Doc: "{}", State: "{}"}
}

func TestAFailedWriteKeepsNothingAndSparesItsGroup(t *testing.T) {
	s, refusal := openTemp(t), errors.New("refused")
	var writers sync.WaitGroup
	for i := range 100 {
		writers.Go(func() {
			var want error
			if i%2 == 1 {
				want = refusal
			}
			err := s.Write(t.Context(), func(tx *Tx) error { return errors.Join(tx.PutSession(bareSession(fmt.Sprint(i))), want) })
			if !errors.Is(err, want) {
				t.Errorf("write %d gave %v, want %v", i, err, want)
			}
		})
	}
	writers.Wait()
	stored, err := Get(t.Context(), s, func(tx *Tx) ([]Session, error) { return tx.Sessions(SessionFilter{}) })
	if err != nil || len(stored) != 50 {
		t.Errorf("got %d sessions, %v; want 50", len(stored), err)
	}
}

func TestChunksAreFoldedAndWholeEntriesComeBack(t *testing.T) {
	s, whole := openTemp(t), bytes.Repeat([]byte("0123456789"), partSize/4)
	must(t, s.Write(t.Context(), func(tx *Tx) error {
		err := errors.Join(tx.PutSession(bareSession("s")),
			tx.PutEntry("s", Entry{Phase: Growing, Data: []byte(`{"index":0}`)}),
			tx.AddChunk("s", Chunk{Start: 0, Shown: true, JSON: []byte(`"a"`)}),
			tx.AddChunk("s", Chunk{Start: 1, Shown: true, JSON: []byte(`"b"`)}),
			tx.AddChunk("s", Chunk{Start: 2, JSON: []byte(`"beyond the cut"`)}))
		if growing, _ := tx.Entry("s", 0); string(growing.Data) != `{"index":0,"chunks":["a","b"]}` {
			t.Errorf("while it grows: %s", growing.Data)
		}
		err = errors.Join(err, tx.PutEntry("s", Entry{Data: []byte(`{}`), Whole: whole, Replaces: true}))
		left, _ := tx.Chunks("s", 0)
		if got, _ := tx.WholeEntry("s", 0); len(left) != 0 || !bytes.Equal(got, whole) {
			t.Errorf("once settled: %d chunks, and %d of %d bytes", len(left), len(got), len(whole))
		}
		return err
	}))
}

func TestStartUpReadsOnlyAwakeSessions(t *testing.T) {
	must(t, openTemp(t).Read(t.Context(), func(tx *Tx) error {
		type planStep struct {
			ID, Parent, NotUsed int
			Detail              string
		}
		return each(tx, func(row planStep) error {
			step := row.Detail
			if strings.HasPrefix(step, "SCAN sessions") && !strings.HasSuffix(step, "sessions_awake") && !strings.HasSuffix(step, "sessions_owed") {
				t.Errorf("the plan has the step %q", step)
			}
			return nil
		}, "EXPLAIN QUERY PLAN "+selectAwakeIDs)
	}))
}

func TestOpenRefusesAndLeavesAlone(t *testing.T) {
	for advice, spoil := range map[string]func(t *testing.T, path string){
		"newer agentd": func(t *testing.T, path string) {
			s := openAt(t, path)
			must(t, s.Write(t.Context(), func(tx *Tx) error {
				return tx.exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
			}))
			must(t, s.Close())
		},
		"no SQLite header": func(t *testing.T, path string) {
			must(t, os.WriteFile(path, []byte("this is no database at all"), 0o600))
		},
		"is damaged": func(t *testing.T, path string) {
			must(t, openAt(t, path).Close())
			must(t, os.Truncate(path, 5000))
		},
	} {
		t.Run(advice, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "agentd.db")
			spoil(t, path)
			before, _ := os.ReadFile(path)
			if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), advice) {
				t.Errorf("got %v", err)
			}
			if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestTheLogStaysShortUnderEndlessWrites(t *testing.T) {
	const pageSize, pagesInCommit = 4096, 250
	s := openTemp(t)
	big := bareSession("big")
	for i := range 3 * walTooLong / pagesInCommit {
		big.Activity = strings.Repeat(string(rune('a'+i%26)), pagesInCommit*pageSize)
		must(t, s.Write(t.Context(), func(tx *Tx) error { return tx.PutSession(big) }))
		log, err := os.Stat(s.path + "-wal")
		must(t, err)
		if pages := log.Size() / pageSize; pages > walTooLong+walLong {
			t.Fatalf("after %d commits the log has %d pages", i+1, pages)
		}
	}
}

// A column that lacks its field is refused before the first row, so an empty database shows it.
func TestEveryQueryFitsTheSchemaAndItsStruct(t *testing.T) {
	s, undo := openTemp(t), errors.New("undo")
	for method := range reflect.TypeFor[*Tx]().Methods() {
		_ = s.Write(t.Context(), func(tx *Tx) error {
			args := []reflect.Value{reflect.ValueOf(tx)}
			for _, kind := range slices.Collect(method.Type.Ins())[1:] {
				arg := reflect.New(kind).Elem()
				if kind.Kind() == reflect.String {
					arg.SetString("1") // which is also JSON, a search and a group
				}
				args = append(args, arg)
			}
			results := method.Func.Call(args)
			err, _ := reflect.TypeAssert[error](results[len(results)-1])
			// A write may refuse these values.
			if err != nil && !errors.Is(err, ErrNotFound) && !strings.Contains(err.Error(), "constraint failed") && !strings.Contains(err.Error(), "malformed JSON") {
				t.Errorf("%s: %v", method.Name, err)
			}
			return undo
		})
	}
}

func TestColumnsFillTheFieldsOfTheirNames(t *testing.T) {
	must(t, openTemp(t).Read(t.Context(), func(tx *Tx) error {
		got, err := all[Session](tx, `SELECT 'p' AS project_id, 7 AS entry_count, 1500000 AS created_at UNION ALL SELECT 'q', 8, 0`)
		want := []Session{
			{ProjectID: "p", SessionHead: SessionHead{EntryCount: 7}, CreatedAt: time.UnixMilli(1500).UTC()},
			{ProjectID: "q", SessionHead: SessionHead{EntryCount: 8}, CreatedAt: time.Unix(0, 0).UTC()},
		}
		if !slices.Equal(got, want) {
			t.Errorf("read %+v, want %+v", got, want)
		}
		if _, err := all[Session](tx, `SELECT 1 AS stray WHERE FALSE`); err == nil || !strings.Contains(err.Error(), `"stray"`) {
			t.Errorf("a column without a field gave %v", err)
		}
		return err
	}))
}
