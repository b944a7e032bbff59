package store

import (
	"database/sql"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"
)

// layouts holds what fieldsOf says of each type that rows were read into.
var layouts sync.Map

// destinations says where in an item the columns of a row go. A struct takes each in the field
// of its name, so project_id fills ProjectID. Any other type takes the only column.
func destinations[T any](item *T, rows *sql.Rows) ([]any, error) {
	value := reflect.ValueOf(item).Elem()
	if value.Kind() != reflect.Struct {
		return []any{item}, nil
	}
	layout, known := layouts.Load(value.Type())
	if !known {
		layout, _ = layouts.LoadOrStore(value.Type(), fieldsOf(value.Type()))
	}
	columns, err := rows.Columns()
	fields := make([]any, len(columns))
	for i, column := range columns {
		index, ok := layout.(map[string][]int)[strings.ReplaceAll(column, "_", "")]
		if !ok {
			return nil, fmt.Errorf("%T has no field for the column %q", *item, column)
		}
		fields[i] = value.FieldByIndex(index).Addr().Interface()
		if at, isTime := fields[i].(*time.Time); isTime {
			fields[i] = (*micros)(at)
		}
	}
	return fields, err
}

// fieldsOf indexes a struct's fields, and those of embedded ones, by their names in lower case.
func fieldsOf(t reflect.Type) map[string][]int {
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(t) {
		fields[strings.ToLower(field.Name)] = field.Index
	}
	return fields
}

// micros reads a time, which is stored as microseconds since 1970.
type micros time.Time

func (m *micros) Scan(stored any) error {
	var count sql.NullInt64
	err := count.Scan(stored)
	*m = micros(time.UnixMicro(count.Int64).UTC())
	return err
}
