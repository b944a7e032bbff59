package git

// Unchecked is a move that CheckMove has not seen.
func Unchecked(r *Repo, m Move) ReadyMove { return ReadyMove{repo: r, move: m} }
