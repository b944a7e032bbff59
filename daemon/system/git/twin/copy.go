package twin

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/exchange"
	"agentd/daemon/wire"
)

// Files in a copy's Dir.
const (
	cacheFolder = "cache"
	receiptFile = "receipt.json"
	extrasFile  = "extras.json"
)

// Copy is the worktree on the other machine, as that machine has it.
type Copy struct {
	git.Folders
	Dir string // for what it must remember
}

// Holding is what a copy has. It is zero until the copy is whole.
type Holding struct {
	Files   wire.Checkpoint `json:"files"`
	Receipt Receipt         `json:"receipt"`
	Apart   Stamps          `json:"apart,omitempty"` // what was changed there and is not among Files; a folder has no stamp
}

// Receipt is for the last delivery of files. By it, home learns of one whose answer was lost.
type Receipt struct {
	Commit string   `json:"commit"`
	Left   []string `json:"left,omitempty"` // as [Write] returns them
}

// Delivery brings objects, which follow it as a pack, and perhaps files.
type Delivery struct {
	From  wire.Checkpoint `json:"from,omitzero"` // what the copy held; zero if there was none
	Files wire.Checkpoint `json:"files,omitzero"`
}

// Look records the files of the copy, whose own branch is given.
func (c Copy) Look(ctx context.Context, branch string) (h Holding, err error) {
	if !c.CheckedOut() {
		return h, nil
	}
	r, err := git.Open(ctx, c.Folders, false, nil)
	if err != nil {
		return h, err
	}
	Load(filepath.Join(c.Dir, receiptFile), &h.Receipt)
	if h.Files, err = r.Checkpoint(ctx, filepath.Join(c.Dir, cacheFolder)); err != nil {
		return h, err
	}
	written := Stamps{}
	Load(filepath.Join(c.Dir, extrasFile), &written)
	h.Apart = Stamps{}
	for _, name := range slices.AppendSeq(Omitted(h.Files.Omitted), maps.Keys(written)) {
		if info, err := os.Lstat(filepath.Join(c.WorkTree, name)); err == nil && info.IsDir() {
			h.Apart[name] = ""
		} else if err == nil && stampOf(info) != written[name] {
			h.Apart[name] = stampOf(info)
		}
	}
	// Home's refs are packed, so one with a file of its own was made or moved here.
	head, _ := os.ReadFile(filepath.Join(c.GitDir, "HEAD"))
	_ = fs.WalkDir(os.DirFS(c.GitDir), "refs", func(ref string, entry fs.DirEntry, err error) error {
		other := strings.HasPrefix(ref, git.Heads) && ref != git.Heads+branch && string(head) != "ref: "+ref+"\n"
		if err == nil && !entry.IsDir() && (other || ref == "refs/stash") {
			h.Apart[".git/"+ref] = ""
		}
		return nil
	})
	return h, nil
}

// Receive takes in a delivery. The first one makes the copy, which is whole once its git folder has home's state.
func (c Copy) Receive(ctx context.Context, d Delivery, pack io.Reader) (receipt Receipt, err error) {
	first, unpack := !c.CheckedOut(), []string{"unpack-objects", "-q"}
	if first {
		unpack = []string{"index-pack", "--stdin"}
		err = cmp.Or(os.RemoveAll(c.Dir), os.RemoveAll(c.GitDir), exchange.Init(c.GitDir, d.Files.Commit))
	}
	if err != nil {
		return receipt, err
	}
	r, err := git.Open(ctx, c.Folders, false, nil)
	if err != nil {
		return receipt, err
	}
	if err := r.Pipe(ctx, pack, io.Discard, unpack...); err != nil || d.Files.Commit == "" {
		return receipt, err
	}
	if receipt.Commit = d.Files.Commit; first {
		err = r.Unfold(ctx, filepath.Join(c.Dir, cacheFolder), d.Files.Tree)
	} else {
		receipt.Left, err = Write(ctx, r, d.From, d.Files)
	}
	if err != nil {
		return receipt, err
	}
	return receipt, Store(filepath.Join(c.Dir, receiptFile), receipt)
}

// Load reads what Store wrote. Without that, it leaves the value alone.
func Load(path string, value any) {
	if data, err := os.ReadFile(path); err == nil {
		_ = json.Unmarshal(data, value)
	}
}

// Store writes a value whole or not at all.
func Store(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	dir := filepath.Dir(path)
	return cmp.Or(os.MkdirAll(dir, 0o700), renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(dir)))
}
