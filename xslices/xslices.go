// Package xslices has what package slices lacks. No result is nil, so an empty one is [] in JSON.
package xslices

// Map returns what convert makes of each item.
func Map[T, V any](items []T, convert func(T) V) []V {
	converted := make([]V, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Filter returns the items that match, in a new slice.
func Filter[T any](items []T, keep func(T) bool) []T {
	kept := []T{}
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
