// Package keeper runs an agent so that it does not depend on the daemon.
//
// Start spawns a keeper: this same binary, in a session of its own, as the parent
// of one agent. The two sides share nothing but a run folder, so any later daemon
// can Adopt the run, whenever the earlier one died.
//
// The agent gets the lines of its input whole, once and in order. A run is Done
// only when every process that it gave rise to is gone, even if the keeper was
// killed. One session never has two keepers, and no pid is ever stored.
//
// # The run folder
//
//	run.json   what to run, and the version of this format
//	in.jsonl   the agent's input, written by the daemon and fed by the keeper
//	out.jsonl  the agent's stdout itself
//	err.log    the agent's stderr itself
//	control    a FIFO of requests to the keeper; with no writer, there is no daemon
//	alive      a FIFO that the keeper holds open; with no writer, there is no keeper
//	exit.json  blank until the whole tree is gone
package keeper

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sys/unix"
)

// formatVersion changes when an older daemon could no longer adopt a run.
// Keepers outlive upgrades, so every earlier version must stay adoptable.
const formatVersion = 1

const (
	manifestFile = "run.json"
	inputFile    = "in.jsonl"
	outputFile   = "out.jsonl"
	stderrFile   = "err.log"
	controlFIFO  = "control"
	aliveFIFO    = "alive"
	exitFile     = "exit.json"
)

// Requests on the control FIFO, one to a line. A keeper skips those it does not know.
const (
	requestAdopt = "adopt" // followed by the daemon's pid
	requestFeed  = "feed"
	requestStop  = "stop"
)

// blockSize is the unit in which file systems give out and take back space.
const blockSize = 4096

// manifest is the content of run.json. The environment holds keys, and is not in it.
type manifest struct {
	Version     int           `json:"version"`
	Command     []string      `json:"command"`
	Dir         string        `json:"dir"`
	Marker      string        `json:"marker"`
	OrphanAfter time.Duration `json:"orphan_after_ns"`
	Grace       time.Duration `json:"grace_ns"`
}

// Exit is how a run ended.
type Exit struct {
	// Code is the agent's exit code, or -1 if a signal ended it or it has none.
	Code int `json:"code"`
	// Signal names the signal that ended the agent, such as "SIGKILL".
	Signal string `json:"signal,omitempty"`
	// Stopped is set if the daemon, or a signal to the keeper, asked for the end.
	Stopped bool `json:"stopped,omitempty"`
	// Abandoned is set if the keeper stopped the agent because no daemon came for it.
	Abandoned bool `json:"abandoned,omitempty"`
	// Lost is set if there is no status: the machine went down, the keeper was
	// killed, or the daemon died before it had spawned one.
	Lost bool `json:"-"`
	// Error says why the agent could not be started.
	Error string `json:"error,omitempty"`
}

// Runs lists the paths of the run folders under root, which need not exist.
func Runs(root string) ([]string, error) {
	entries, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var dirs []string
	for _, entry := range entries {
		if entry.IsDir() && uuid.Validate(entry.Name()) == nil { // anything else is somebody else's
			dirs = append(dirs, filepath.Join(root, entry.Name()))
		}
	}
	return dirs, nil
}

// createFolder makes all that a keeper needs. It fails on a folder that has had a run.
func createFolder(dir string, m manifest) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, name := range []string{controlFIFO, aliveFIFO} {
		path := filepath.Join(dir, name)
		if err := unix.Mkfifo(path, 0o600); err != nil {
			return &fs.PathError{Op: "mkfifo", Path: path, Err: err}
		}
	}
	encoded, err := json.Marshal(m)
	if err != nil {
		return err
	}
	for name, content := range map[string][]byte{
		manifestFile: encoded,
		inputFile:    nil,
		outputFile:   nil,
		stderrFile:   nil,
		exitFile:     bytes.Repeat([]byte{' '}, blockSize), // takes its space now, in case the disk fills
	} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	_ = allocate(filepath.Join(dir, outputFile), 0, reserve) // an agent can run without
	return nil
}

// readManifest returns the zero manifest if the folder was never completed.
func readManifest(dir string) (manifest, error) {
	encoded, err := os.ReadFile(filepath.Join(dir, manifestFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return manifest{}, err
	}
	var m manifest
	_ = json.Unmarshal(encoded, &m) // a torn one was never handed to a keeper
	if m.Version > formatVersion {
		return manifest{}, fmt.Errorf("the run in %s was started by a newer agentd (format %d; this one reads up to %d); upgrade agentd",
			dir, m.Version, formatVersion)
	}
	return m, nil
}

func writeExit(dir string, exit Exit) error {
	encoded, err := json.Marshal(exit)
	if err != nil {
		return err
	}
	return writeAt(filepath.Join(dir, exitFile), 0, encoded)
}

func readExit(dir string) Exit {
	var exit Exit
	encoded, err := os.ReadFile(filepath.Join(dir, exitFile))
	if err != nil || json.Unmarshal(encoded, &exit) != nil {
		return Exit{Code: -1, Lost: true}
	}
	return exit
}

// writeAt writes into an existing file, and refuses to leave a gap in it.
func writeAt(path string, offset int64, data []byte) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if offset > info.Size() {
		return fmt.Errorf("cannot write at byte %d of %s, which has only %d", offset, path, info.Size())
	}
	_, err = file.WriteAt(data, offset)
	return err
}
