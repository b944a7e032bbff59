package store

import (
	"encoding/json"
	"errors"
	"time"
)

// Decode decodes the document that a query returned, and passes on its error. If there was no row, the value is zero.
func Decode[T any](doc string, err error) (value T, _ error) {
	if errors.Is(err, ErrNotFound) {
		return value, nil
	} else if err == nil {
		err = json.Unmarshal([]byte(doc), &value)
	}
	return value, err
}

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
