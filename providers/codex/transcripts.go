package codex

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"
	"syscall"

	"agentd/beneath"
	"agentd/lazy"
	"agentd/providers"
	"agentd/providers/internal/wire"
)

var (
	_ providers.Transcripts = Protocol{}
	_ providers.Titles      = Protocol{}
)

// rolloutName captures the thread, the file's own id if a revert began it, and the compression.
var rolloutName = lazy.Regexp(`^rollout-\d{4}-\d\d-\d\d(?:T\d\d-\d\d-\d\d)?-([[:alnum:]-]+)(?:_([[:alnum:]-]+))?\.jsonl(\.zst)?$`)

func home(getenv func(string) string) string {
	return cmp.Or(getenv("CODEX_HOME"), filepath.Join(getenv("HOME"), ".codex"))
}

// Roots implements providers.Transcripts.
func (Protocol) Roots(getenv func(string) string) []string {
	dir := home(getenv)
	if !filepath.IsAbs(dir) {
		return nil
	}
	return []string{filepath.Join(dir, "sessions"), filepath.Join(dir, "archived_sessions")}
}

// TitlesPath implements providers.Titles.
func (Protocol) TitlesPath(getenv func(string) string) string {
	return filepath.Join(home(getenv), "session_index.jsonl")
}

// Title implements providers.Titles.
func (Protocol) Title(line []byte) (nativeID, title string) {
	named := wire.Decode[struct {
		ID   string
		Name string `json:"thread_name"`
	}](line)
	return named.ID, strings.TrimSpace(named.Name)
}

// Recognise implements providers.Transcripts. A file's key is the last id in its name, as history_base has it.
func (Protocol) Recognise(path string) (providers.Transcript, bool) {
	match := rolloutName().FindStringSubmatch(filepath.Base(path))
	if match == nil {
		return providers.Transcript{}, false
	}
	return providers.Transcript{Path: path, Key: cmp.Or(match[2], match[1]), NativeID: match[1], Compressed: match[3] != ""}, true
}

// Decoder implements providers.Transcripts.
func (Protocol) Decoder(t providers.Transcript) providers.TranscriptDecoder {
	return &rollout{Thread: t.NativeID, Lineage: t.NativeID, Open: map[string]openCall{}}
}

// TakeoverArgs implements providers.Transcripts. A background server of its own
// would outlive the terminal interface, and might go on holding the thread.
func (Protocol) TakeoverArgs(nativeID string) []string {
	return []string{"resume", "-c", "features.daemon_auto_start=false", nativeID}
}

// InUse implements providers.Transcripts. Codex holds a lock on each thread that it has loaded.
func (Protocol) InUse(getenv func(string) string, nativeID string) bool {
	lock, err := beneath.Dir(filepath.Join(home(getenv), "thread-writer-locks")).File(filepath.Base(nativeID) + ".lock")
	if err != nil {
		return false
	}
	defer lock.Close()
	return errors.Is(syscall.Flock(int(lock.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
