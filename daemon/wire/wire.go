// Package wire declares what the daemon and its clients send each other.
//
// The OpenAPI document, the dashboard's types and the CLI's client all come from these types, whose
// names are those of the schemas. Many are stored as JSON too, so add fields and never rename a key.
package wire

// List is the body of every answer that lists things.
type List[T any] struct {
	Items []T `json:"items"`
}

// Set applies one optional field of a change.
func Set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// ListOf wraps items, which are then never null.
func ListOf[T any](items []T) List[T] {
	if items == nil {
		items = []T{}
	}
	return List[T]{items}
}
