package store

import (
	"encoding/json"
	"errors"
	"time"
)

// DecodeAll decodes the documents that a query returned, and passes on its error.
func DecodeAll[T any](docs []string, err error) ([]T, error) {
	items := make([]T, len(docs))
	for i, doc := range docs {
		err = errors.Join(err, json.Unmarshal([]byte(doc), &items[i]))
	}
	return items, err
}

// Now is the time as precisely as it is stored, so that it equals itself when it is read back.
func Now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
