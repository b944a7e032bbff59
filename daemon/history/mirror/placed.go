package mirror

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"agentd/daemon/system/fspath"
	"agentd/providers"
	"agentd/store"
)

// A sandbox can write any transcript into the folder that it shares. So one from there is always of
// that sandbox's worktree, whatever it says, and cannot add to a conversation that was held elsewhere.

// sandboxOf returns the worktree whose sandbox may have written a file, or "".
func (f *folders) sandboxOf(path string) (worktree string) {
	inRoot := func(r *root) bool { return fspath.Within(r.path, path) && path != r.path }
	for path = filepath.Dir(path); slices.ContainsFunc(f.roots, inRoot); path = filepath.Dir(path) {
		// The outermost counts, since the sandbox can write those inside.
		if mark, err := f.readMark(path + providers.SharedSuffix); err == nil {
			worktree = string(mark)
		}
	}
	return worktree
}

func (f *folders) readMark(path string) ([]byte, error) {
	if _, err := os.Lstat(path); err != nil { // as most are, and this is faster
		return nil, err
	}
	const maxPath = 4096
	dir, name := f.confine(path)
	return dir.Read(name, maxPath)
}

// intrudes reports whether a sandbox's file claims the name, or the conversation, of one from elsewhere.
func (m *Service) intrudes(ctx context.Context, row, before store.Transcript) (bool, error) {
	worktree := m.folders.sandboxOf(row.Path)
	if worktree == "" {
		return false, nil
	}
	others, err := store.Get(ctx, m.Store, func(tx *store.Tx) ([]store.Transcript, error) { return tx.Transcripts(row.NativeID) })
	if row.NativeID == "" {
		others = nil
	}
	return slices.ContainsFunc(append(others, before), func(other store.Transcript) bool {
		return other.Path != "" && m.folders.sandboxOf(other.Path) != worktree
	}), err
}
