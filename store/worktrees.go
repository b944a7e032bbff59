package store

import "cmp"

// Worktree is the row of a checkout that agentd has seen, whoever made it.
type Worktree struct {
	ID, ProjectID, Path, GitDir string
	Base                        string
	Port                        int // zero until it has ports
	Setup                       string
	Place                       string // "" is stored as the host
}

const worktreeColumns = `id, project_id, path, git_dir, base, coalesce(port, 0) AS port, setup, place`

// PutWorktree adds a worktree's row, in place of any other at its path.
func (tx *Tx) PutWorktree(w Worktree) error {
	return tx.exec(`REPLACE INTO worktrees VALUES (?, ?, ?, ?, ?, nullif(?, 0), ?, ?)`, w.ID, w.ProjectID, w.Path, w.GitDir, w.Base, w.Port, w.Setup, cmp.Or(w.Place, "host"))
}

// SetWorktreeSetup records how far a worktree's set-up has come.
func (tx *Tx) SetWorktreeSetup(id, setup string) error {
	return tx.exec(`UPDATE worktrees SET setup = ? WHERE id = ?`, setup, id)
}

// SetWorktreePort gives a worktree the block of ports that starts at port.
func (tx *Tx) SetWorktreePort(id string, port int) error {
	return tx.exec(`UPDATE worktrees SET port = ? WHERE id = ?`, port, id)
}

// Worktree returns one worktree's row, or ErrNotFound.
func (tx *Tx) Worktree(id string) (Worktree, error) {
	return one[Worktree](tx, `SELECT `+worktreeColumns+` FROM worktrees WHERE id = ?`, id)
}

// Worktrees lists the rows of a project's checkouts.
func (tx *Tx) Worktrees(projectID string) ([]Worktree, error) {
	return all[Worktree](tx, `SELECT `+worktreeColumns+` FROM worktrees WHERE project_id = ?`, projectID)
}

// WorktreePorts lists the first port of every block that is given out.
func (tx *Tx) WorktreePorts() ([]int, error) {
	return all[int](tx, `SELECT port FROM worktrees WHERE port IS NOT NULL`)
}

// DeleteWorktree removes a worktree's row, which frees its ports.
func (tx *Tx) DeleteWorktree(id string) error {
	return tx.exec(`DELETE FROM worktrees WHERE id = ?`, id)
}
