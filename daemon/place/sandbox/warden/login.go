package warden

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"syscall"
	"time"

	"github.com/google/renameio/v2"

	"agentd/lazy"
)

const (
	// loginPause is how often the two copies of a log-in are compared.
	loginPause = 2 * time.Second
	// maxLoginBytes bounds the sandbox's copy.
	maxLoginBytes = 1 << 20
)

// Login is an agent's file of tokens, of which the sandbox has a copy. A mount would not do: it would go stale
// when either side renames a new file into place, and would let the sandbox change all that the file says.
type Login struct {
	Home   string `json:"home"`   // the user's file
	Folder string `json:"folder"` // one that the sandbox writes
	Name   string `json:"name"`   // of the copy, in that
}

// carry brings a change on either side to the other. If both have changed, the user's wins.
// A file in dir remembers what they last were, so that a refresh outlives a killed warden.
func (l Login) carry(dir string) error {
	root, err := os.OpenRoot(l.Folder)
	if err != nil {
		return err
	}
	defer root.Close()
	users, err := os.ReadFile(l.Home)
	if errors.Is(err, fs.ErrNotExist) {
		return root.RemoveAll(l.Name) // logged out
	} else if err != nil {
		return err
	}
	memo := filepath.Join(dir, fmt.Sprintf("login-%.8x", sha256.Sum256([]byte(l.Home))))
	last, _ := os.ReadFile(memo) // none at first
	theirs := readPlain(root, l.Name)
	unchanged := bytes.Equal(last, digest(users))
	if unchanged && bytes.Equal(theirs, users) {
		return nil
	}
	if refreshed, ok := withTokens(users, theirs); unchanged && ok {
		resolved, err := filepath.EvalSymlinks(l.Home)
		if err != nil {
			return err
		}
		if err := renameio.WriteFile(resolved, refreshed, 0o600, renameio.WithTempDir(filepath.Dir(resolved))); err != nil {
			return err
		}
		return os.WriteFile(memo, digest(refreshed), 0o600)
	} else if unchanged && json.Valid(theirs) {
		return nil // what else it has noted there is its own
	} else if info, err := root.Lstat(l.Name); unchanged && err == nil && time.Since(info.ModTime()).Abs() < loginPause {
		return nil // it may be in the middle of writing
	}
	if err := Put(root, l.Name, users); err != nil {
		return err
	}
	return os.WriteFile(memo, digest(users), 0o600)
}

func digest(data []byte) []byte {
	sum := sha256.Sum256(data)
	return sum[:]
}

// refreshable matches the keys whose values a refresh changes. No address and no API key is among them.
var refreshable = lazy.Regexp(`(?i)token$|^access$|refresh$|^expir|expiresat$`)

// withTokens returns the user's log-in with the tokens of the sandbox's, if that changes it.
func withTokens(users, theirs []byte) (merged []byte, changed bool) {
	decode := func(data []byte) (value map[string]any) {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		_ = decoder.Decode(&value) // what is no object has no tokens
		return value
	}
	var take func(ours, theirs map[string]any)
	take = func(ours, theirs map[string]any) {
		for key, value := range ours {
			other := theirs[key]
			if reflect.TypeOf(other) != reflect.TypeOf(value) {
				continue
			}
			switch value := value.(type) {
			case map[string]any:
				take(value, other.(map[string]any))
			case string, json.Number:
				if refreshable().MatchString(key) && other != value && other != "" {
					ours[key], changed = other, true
				}
			}
		}
	}
	login := decode(users)
	take(login, decode(theirs))
	merged, err := json.MarshalIndent(login, "", "  ")
	return merged, changed && err == nil
}

// readPlain returns a regular file of the sandbox's, or nothing.
func readPlain(root *os.Root, name string) []byte {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := io.ReadAll(io.LimitReader(file, maxLoginBytes))
	return data
}

// Put replaces whatever a sandbox has at a name with a file.
func Put(root *os.Root, name string, data []byte) error {
	temporary := ".agentd-" + rand.Text()
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer root.Remove(temporary) //nolint:errcheck // it is gone, unless this fails
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close(), root.MkdirAll(filepath.Dir(name), 0o700)); err != nil {
		return err
	}
	if info, err := root.Lstat(name); err == nil && info.IsDir() {
		_ = root.RemoveAll(name) // a failure shows in Rename
	}
	return root.Rename(temporary, name)
}
