package store

import (
	"encoding/json"
	"errors"
	"strings"
)

// Branch is what agentd knows of a branch, beyond the life of its worktree.
type Branch struct {
	ProjectID, Name string
	Base            string   // what it is merged into; "" is the default branch
	Starts          []string // the commits of the base that it started from or was updated to, oldest first
}

// PutBranch adds or replaces a branch's row.
func (tx *Tx) PutBranch(b Branch) error {
	return tx.exec(`REPLACE INTO branch_bases VALUES (?, ?, ?, ?)`, b.ProjectID, b.Name, b.Base, strings.Join(b.Starts, " "))
}

// Branch returns a branch's row, which is empty if there is none.
func (tx *Tx) Branch(projectID, name string) (Branch, error) {
	row, err := one[struct{ Base, Starts string }](tx, `SELECT base, starts FROM branch_bases WHERE project_id = ? AND branch = ?`, projectID, name)
	if errors.Is(err, ErrNotFound) {
		return Branch{ProjectID: projectID, Name: name}, nil
	}
	return Branch{projectID, name, row.Base, strings.Fields(row.Starts)}, err
}

// SetBranchPlace records the place of a branch's worktree.
func (tx *Tx) SetBranchPlace(projectID, branch, place string) error {
	return tx.exec(`REPLACE INTO branch_places VALUES (?, ?, ?)`, projectID, branch, place)
}

// BranchPlace returns the place of a branch's last worktree, or "" if it had none.
func (tx *Tx) BranchPlace(projectID, branch string) (string, error) {
	return one[string](tx, `SELECT coalesce(max(place), '') FROM branch_places WHERE project_id = ? AND branch = ?`, projectID, branch)
}

// AddMerge records that the commit result took in a branch's work up to tip.
func (tx *Tx) AddMerge(projectID, branch, tip, result string) error {
	return tx.exec(`INSERT INTO merges VALUES (NULL, ?, ?, ?, ?)`, projectID, branch, tip, result)
}

// MergedTips lists the tips that any of the commits took in.
func (tx *Tx) MergedTips(projectID string, results []string) ([]string, error) {
	list, err := json.Marshal(results)
	if err != nil {
		return nil, err
	}
	return all[string](tx, `SELECT tip FROM merges WHERE project_id = ? AND result IN (SELECT value FROM json_each(?))`, projectID, string(list))
}

// MergedTipsOf lists the tips of a branch that were ever merged.
func (tx *Tx) MergedTipsOf(projectID, branch string) ([]string, error) {
	return all[string](tx, `SELECT tip FROM merges WHERE project_id = ? AND branch = ?`, projectID, branch)
}

// DisownMerges keeps an earlier branch's merges from counting for a new one of the same name.
func (tx *Tx) DisownMerges(projectID, branch string) error {
	return tx.exec(`UPDATE merges SET branch = '' WHERE project_id = ? AND branch = ?`, projectID, branch)
}
