// Floor is the least that any supervisor has to do: it follows a file, decodes each line and
// inserts it, in batches, with agentd's own libraries and durability. It keeps no index and tells nobody.
//
//	floor FILE DATABASE
//
// It prints "ready", and after the agent's result the lines it stored in a second.
package main

import (
	"database/sql"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	_ "modernc.org/sqlite"

	"agentd/daemon/system/tail"
)

const batchBytes = 256 << 10

type line struct {
	Type    string `json:"type"`
	Message struct {
		Content []struct {
			Text    string         `json:"text"`
			Content string         `json:"content"`
			Input   map[string]any `json:"input"`
		} `json:"content"`
	} `json:"message"`
}

func main() {
	if err := follow(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func follow(path, database string) error {
	db, err := sql.Open("sqlite", database+"?_pragma=journal_mode(wal)&_pragma=synchronous(normal)")
	if err != nil {
		return err
	}
	if _, err := db.Exec(`CREATE TABLE lines (id INTEGER PRIMARY KEY, type TEXT, data TEXT)`); err != nil {
		return err
	}
	watcher, err := tail.NewWatcher()
	if err != nil {
		return err
	}
	changed, _, watchErr := watcher.Watch(path)
	reader, openErr := tail.Open(path, 0, 64<<20)
	if err := errors.Join(watchErr, openErr); err != nil {
		return err
	}
	fmt.Println("ready")
	<-changed
	for began, total := time.Now(), 0; ; {
		count, ended, err := storeBatch(db, reader)
		switch total += count; {
		case err != nil:
			return err
		case ended:
			fmt.Println(float64(total) / time.Since(began).Seconds())
			return nil
		case count == 0:
			<-changed
		}
	}
}

func storeBatch(db *sql.DB, reader *tail.Reader) (count int, ended bool, err error) {
	tx, err := db.Begin()
	if err != nil {
		return 0, false, err
	}
	insert, err := tx.Prepare(`INSERT INTO lines (type, data) VALUES (?, ?)`)
	if err != nil {
		return 0, false, err
	}
	for end := reader.Offset() + batchBytes; reader.Offset() < end; count++ {
		next, ok, err := reader.Next()
		if err != nil {
			return 0, false, err
		} else if !ok {
			break
		}
		var l line
		if err := json.Unmarshal(next.Data, &l); err != nil {
			return 0, false, err
		}
		if _, err := insert.Exec(l.Type, string(next.Data)); err != nil {
			return 0, false, err
		}
		ended = ended || l.Type == "result"
	}
	return count, ended, tx.Commit()
}
