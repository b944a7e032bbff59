package place

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/place/link"
	"agentd/daemon/system/crash"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/exchange"
	"agentd/daemon/system/git/scan"
	"agentd/daemon/system/git/twin"
	"agentd/daemon/wire"
)

const (
	// CodeLeftThere is that of the note which names the files that do not come home.
	CodeLeftThere = "place_left_there"
	// BaseRefs begins the ref of each worktree that keeps git from dropping the files that its two sides last agreed on.
	BaseRefs = "refs/agentd/places/"

	ledgerFile = "copy.json"
	// maxHolding is how many bytes a place may say about its files.
	maxHolding = 8 << 20
)

// ledger is what home knows of a copy. Its JSON names are a stored format.
//
// Each side's changes are those since Base. A step that will move Base is noted first, so that after
// a crash a change that had arrived already is not taken for one that the other side has made.
type ledger struct {
	Base     wire.Checkpoint `json:"base,omitzero"`
	Incoming wire.Checkpoint `json:"incoming,omitzero"` // home is taking it in
	Outgoing wire.Checkpoint `json:"outgoing,omitzero"` // the place may have taken it in
	Large    twin.Large      `json:"large,omitzero"`    // home's index may have moved on from these

	Sent    []string    `json:"sent,omitempty"` // commits that the place has
	Extras  twin.Stamps `json:"extras,omitempty"`
	Stays   []string    `json:"stays,omitempty"`   // the files that the user was told do not come home
	Arrived twin.Stamps `json:"arrived,omitempty"` // and those that came in a commit, as the place had them
}

// copier brings the files of a copy level once.
type copier struct {
	*Site
	ledger
	repo  *git.Repo
	home  wire.Checkpoint
	there twin.Holding
}

func (s *Site) copier(repo *git.Repo) *copier {
	c := &copier{Site: s, repo: repo, ledger: ledger{Arrived: twin.Stamps{}}}
	twin.Load(filepath.Join(s.Dir, ledgerFile), &c.ledger)
	return c
}

func (c *copier) note() error {
	defer crash.Point()
	return atHome(twin.Store(filepath.Join(c.Dir, ledgerFile), c.ledger))
}

func (c *copier) fresh() bool { return c.there.Files.Commit == "" }

// look records the files of both sides at once.
func (c *copier) look(ctx context.Context) (err error) {
	if len(c.Large.Paths) > 0 {
		if err := c.followLarge(ctx); err != nil {
			return err
		}
	}
	if c.Incoming.Commit != "" {
		if c.home, err = c.service.Owner.Record(ctx, c.stored().Worktree, c.repo); err != nil {
			return atHome(err)
		}
		if err := c.takeIn(ctx); err != nil {
			return err
		}
	}
	asked := make(chan error, 1)
	go func() { asked <- c.lookThere(ctx) }()
	c.home, err = c.service.Owner.Record(ctx, c.stored().Worktree, c.repo)
	return cmp.Or(<-asked, atHome(err))
}

func (c *copier) lookThere(ctx context.Context) error {
	conn, err := c.open(ctx, link.Copy{Branch: c.stored().There.Branch})
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := readAnswer(conn, &c.there); err != nil || c.fresh() {
		return err
	}
	return checked(exchange.State{Head: c.there.Files.Commit, Staged: c.there.Files.Tree})
}

func (c *copier) open(ctx context.Context, request link.Copy) (*link.Conn, error) {
	if _, err := c.connect(ctx); err != nil { // first, since it says where the paths are
		return nil, err
	}
	request.Folders = c.folders()
	return c.request(ctx, link.Request{Copy: &request}, nil)
}

func readAnswer(conn *link.Conn, answer any) error {
	data, err := io.ReadAll(io.LimitReader(conn.Reader(link.Output), maxHolding))
	if err != nil {
		return err
	}
	return link.Decode(data, answer)
}

// bringHome merges what has changed in the place into home's files.
func (c *copier) bringHome(ctx context.Context) error {
	if c.fresh() {
		return nil
	}
	if err := c.acknowledge(ctx, c.there.Receipt); err != nil {
		return err
	}
	if c.Base.Commit == "" { // the ledger is lost
		c.Base = wire.Checkpoint{Commit: c.home.Head}
	}
	if c.there.Files.Tree == c.Base.Tree {
		return nil
	}
	theirs := c.there.Files
	// As Staged, the tree is checked to be one, and to be whole.
	wants := exchange.Wants{State: exchange.State{Head: theirs.Commit, Staged: theirs.Tree}, Have: []string{c.home.Head, c.Base.Commit}}
	if err := c.fetch(ctx, c.repo, wants); err != nil {
		return err
	}
	c.Incoming = theirs
	if err := c.note(); err != nil {
		return err
	}
	return c.takeIn(ctx)
}

// takeIn needs no link, and can be done again.
func (c *copier) takeIn(ctx context.Context) error {
	merged, conflicts, err := twin.Merge(ctx, c.repo, c.Base, c.home, c.Incoming)
	if err != nil {
		return atHome(err)
	}
	left, err := twin.Write(ctx, c.repo, c.home, merged)
	if err == nil {
		err = c.keepBoth(ctx, append(conflicts, left...), c.Incoming, "this machine's", "the place's")
	}
	if err != nil {
		return atHome(err)
	}
	base := c.Incoming
	merged.Head, merged.Omitted = c.home.Head, c.home.Omitted
	c.home, c.Incoming = merged, wire.Checkpoint{}
	return c.agreeOn(ctx, base)
}

func (c *copier) agreeOn(ctx context.Context, base wire.Checkpoint) error {
	if err := c.repo.SetRefs(ctx, map[string]string{BaseRefs + c.ID: base.Commit}); err != nil {
		return atHome(err)
	}
	c.Base = wire.Checkpoint{Commit: base.Commit, Tree: base.Tree}
	return c.note()
}

// acknowledge moves Base on, if the place has taken in what was last sent.
func (c *copier) acknowledge(ctx context.Context, receipt twin.Receipt) error {
	sent := c.Outgoing
	if c.Outgoing = (wire.Checkpoint{}); sent.Commit == "" || receipt.Commit != sent.Commit {
		return nil
	}
	if err := c.keepBoth(ctx, receipt.Left, sent, "the place's", "this machine's"); err != nil {
		return atHome(err)
	}
	return c.agreeOn(ctx, sent)
}

// keepBoth saves the files of the side whose changes to some paths could not be made on the other.
func (c *copier) keepBoth(ctx context.Context, paths []string, files wire.Checkpoint, winner, loser string) error {
	if len(paths) == 0 {
		return nil
	}
	ref := keptRefs + files.Commit[:12]
	if err := c.repo.SetRefs(ctx, map[string]string{ref: files.Commit}); err != nil {
		return err
	}
	c.Note(CodeDiverged, fmt.Sprintf("These files were changed both on this machine and in the place %s: %s. The worktree keeps %s version. "+
		"To see %s, run `git show %s:PATH` on this machine.", c.Place, some(paths), winner, loser, ref))
	return nil
}

func some(paths []string) string {
	const shown = 10
	text := fmt.Sprintf("%.200q", paths[:min(len(paths), shown)])
	if text = strings.ReplaceAll(text[1:len(text)-1], `" "`, `", "`); len(paths) > shown {
		return fmt.Sprintf("%s and %d more", text, len(paths)-shown)
	}
	return text
}

// take runs what brings the place's commits home, and with them the files that only a commit can carry.
func (c *copier) take(ctx context.Context, commits func() error) error {
	large, err := twin.FindLarge(ctx, c.repo, c.home, c.there.Files)
	if err != nil {
		return err
	} else if len(large.Paths) == 0 {
		return commits()
	}
	c.Large = large
	if err := c.note(); err != nil {
		return err
	}
	if err := commits(); err != nil {
		return err
	}
	return c.followLarge(ctx)
}

func (c *copier) followLarge(ctx context.Context) error {
	written, err := c.Large.Follow(ctx, c.repo)
	if err != nil {
		return atHome(err)
	}
	for _, path := range written {
		c.Arrived[path] = c.there.Apart[path]
	}
	c.Large = twin.Large{}
	return c.note()
}

func (c *copier) tellWhatStays() error {
	ours, told := scan.SetOf(twin.Omitted(c.home.Omitted)), scan.SetOf(c.Stays)
	var news []string
	for path, stamp := range c.there.Apart {
		if isFolder := stamp == ""; !told[path] && (isFolder && !ours[path] || !isFolder && stamp != c.Arrived[path]) {
			news = append(news, path)
		}
	}
	if len(news) == 0 {
		return nil
	}
	slices.Sort(news)
	c.Note(CodeLeftThere, fmt.Sprintf("These changes stay in the place %s, and go when the copy there does: %s. Stashes, other branches, "+
		"ignored files and those of other repositories never come home, and very large ones only in a commit.", c.Place, some(news)))
	c.Stays = append(slices.DeleteFunc(c.Stays, func(path string) bool { _, still := c.there.Apart[path]; return !still }), news...)
	return c.note()
}

// sendOut gives the place home's files, and the objects of the frame and the state that it is about to get. Either may be nil.
func (c *copier) sendOut(ctx context.Context, frame *exchange.Frame, state *exchange.State) error {
	var want, tips []string
	var delivery twin.Delivery
	have := append([]string{c.Base.Commit, c.Base.Tree}, c.Sent...)
	if c.fresh() {
		c.ledger, have = ledger{}, nil
	}
	if frame != nil {
		tips = slices.Compact(slices.Sorted(maps.Values(frame.Refs)))
		want = slices.Clone(tips)
	}
	if state != nil {
		want = append(want, state.Objects()...)
	}
	if c.home.Tree != c.Base.Tree {
		c.Outgoing, delivery, want = c.home, twin.Delivery{From: c.there.Files, Files: c.home}, append(want, c.home.Commit)
		if err := c.note(); err != nil {
			return err
		}
	}
	if len(want) == 0 {
		return nil
	}
	var receipt twin.Receipt
	err := c.upload(ctx, link.Copy{Delivery: &delivery}, &receipt, func(to io.Writer) error { return twin.Pack(ctx, c.repo, want, have, to) })
	if refused(err) { // its git may have dropped what it once had
		c.Sent = nil
		return errors.Join(err, c.note())
	} else if err != nil {
		return err
	}
	if frame != nil {
		c.Sent = tips
	}
	if delivery.Files.Commit == "" {
		return c.note()
	}
	return c.acknowledge(ctx, receipt)
}

// sendExtras gives the place the files that it needs and that no checkpoint holds.
func (c *copier) sendExtras(ctx context.Context) error {
	ignored, err := c.service.Owner.Copied(ctx, c.stored().Worktree, c.repo)
	if err != nil {
		return atHome(err)
	}
	worktree, err := os.OpenRoot(c.repo.WorkTree)
	if err != nil {
		return atHome(err)
	}
	defer worktree.Close()
	unrecorded, err := twin.Unrecorded(ctx, c.repo, twin.Omitted(c.home.Omitted))
	if err != nil {
		return atHome(err)
	}
	found := twin.Survey(worktree, append(unrecorded, ignored...))
	changed := found.Since(c.Extras)
	if len(changed) == 0 {
		return nil
	}
	if err := c.upload(ctx, link.Copy{Extras: true}, new(any), func(to io.Writer) error { return twin.Archive(worktree, changed, to) }); err != nil {
		return err
	}
	c.Extras = found
	return c.note()
}

// upload makes a request whose input write gives.
func (c *copier) upload(ctx context.Context, request link.Copy, answer any, write func(io.Writer) error) error {
	conn, err := c.open(ctx, request)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	failed := make(chan error, 1) // at home
	go func() {                   // the far end may refuse before it has read it all
		to := &watchedWriter{Writer: conn.Writer(link.Input)}
		err := write(to)
		switch {
		case err == nil:
			_ = conn.Send(link.Done, nil) // a failure shows in the answer
		case to.failed:
			err = nil
		default:
			_ = conn.Close()
		}
		failed <- err
	}()
	err = readAnswer(conn, answer)
	_ = conn.Close()
	return cmp.Or(atHome(<-failed), err)
}

type watchedWriter struct {
	io.Writer
	failed bool
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	w.failed = w.failed || err != nil
	return n, err
}
