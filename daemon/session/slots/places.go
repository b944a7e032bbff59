package slots

// Places has a pool for each place on another machine, by its name. All others share that of "".
type Places map[string]*Pool

// Of returns the pool that counts the sessions of a place.
func (p Places) Of(place string) *Pool {
	if own := p[place]; own != nil {
		return own
	}
	return p[""]
}

// Keep is [Pool.Keep] for a session that is in a place now, and may have been in another.
func (p Places) Keep(place, id string, atWork, starting bool) {
	for _, pool := range p {
		here := pool == p.Of(place)
		pool.Keep(id, here && atWork, here && starting)
	}
}
