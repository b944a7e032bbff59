package wire

import "slices"

// LooksUnique reports whether the id of a model's response is long and varied enough to have been drawn
// at random. A gateway may give every response the same one, or count them from 1 at each of its starts.
func LooksUnique(id string) bool {
	const minLength, minDistinct = 20, 10
	characters := []byte(id)
	slices.Sort(characters)
	return len(id) >= minLength && len(slices.Compact(characters)) >= minDistinct
}
