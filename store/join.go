package store

// JoinProjects gives one project all that is kept for another, apart from its sessions, and retires that other.
// Its grants, its queue and its board's settings give way to those that the first has.
func (tx *Tx) JoinProjects(from, to string) error {
	const withDoc = `project_id = ?2, doc = replace(doc, ?1, ?2)`
	return tx.exec(`
		UPDATE worktrees SET project_id = ?2 WHERE project_id = ?1;
		UPDATE OR REPLACE branch_bases SET project_id = ?2 WHERE project_id = ?1;
		UPDATE OR REPLACE branch_places SET project_id = ?2 WHERE project_id = ?1;
		UPDATE merges SET project_id = ?2 WHERE project_id = ?1;
		UPDATE turn_checkpoints SET project_id = ?2 WHERE project_id = ?1;
		UPDATE rewinds SET project_id = ?2 WHERE project_id = ?1;
		UPDATE tokens SET project_id = ?2 WHERE project_id = ?1;
		UPDATE spend SET project_id = ?2 WHERE project_id = ?1;
		UPDATE limited_turns SET project_id = ?2 WHERE project_id = ?1;
		UPDATE board_items SET `+withDoc+` WHERE project_id = ?1 AND id != ?1;
		UPDATE landings SET `+withDoc+` WHERE project_id = ?1;
		UPDATE pull_requests SET `+withDoc+` WHERE project_id = ?1;
		UPDATE checks SET `+withDoc+` WHERE project_id = ?1;
		UPDATE records SET `+withDoc+` WHERE project_id = ?1;
		UPDATE attempts SET `+withDoc+` WHERE project_id = ?1;
		-- Its handoffs are the later ones, so their versions follow.
		INSERT INTO handoffs (project_id, branch, version, doc, screenshot)
			SELECT ?2, branch, next, json_set(replace(doc, ?1, ?2), '$.version', next), screenshot FROM (
				SELECT *, version + (SELECT coalesce(max(version), 0) FROM handoffs WHERE project_id = ?2 AND branch = h.branch) AS next
				FROM handoffs AS h WHERE project_id = ?1);
		DELETE FROM handoffs WHERE project_id = ?1 AND ?1 != ?2;
		UPDATE projects SET removed = 1, common_dir = id WHERE id = ?1 AND ?1 != ?2;
		DELETE FROM grants WHERE scope_id = ?1`, from, to)
}
