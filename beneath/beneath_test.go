package beneath_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"agentd/beneath"
)

func TestOnlyFilesInsideAreRead(t *testing.T) {
	outside, top := t.TempDir(), t.TempDir()
	at := func(name string) string { return filepath.Join(top, name) }
	if err := errors.Join(
		os.WriteFile(filepath.Join(outside, "key"), []byte("secret"), 0o600), os.WriteFile(at("file"), []byte("plain"), 0o600),
		os.Symlink("file", at("inner")), os.Symlink(outside, at("out")), os.Symlink("../"+filepath.Base(outside)+"/key", at("up")),
		syscall.Mkfifo(at("pipe"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	dir := beneath.Dir(top)
	for name, want := range map[string]string{"file": "plain", "inner": "plain", "out/key": "", "up": "", "pipe": "", "pipe/x": ""} {
		if got, err := dir.Read(name, 5); string(got) != want || (err == nil) != (want != "") {
			t.Errorf("Read(%q) = %q, %v; want %q", name, got, err, want)
		}
	}
	if got, err := dir.Read("file", 4); string(got) != "plai" || !errors.Is(err, beneath.ErrTooLarge) {
		t.Errorf("past the limit: %q, %v", got, err)
	}
	for _, name := range []string{"out", "pipe"} {
		if entries, err := fs.ReadDir(dir, name); err == nil {
			t.Errorf("ReadDir(%q) = %v", name, entries)
		}
	}
	if _, err := beneath.Dir(at("pipe")).Stat("."); err == nil {
		t.Error("a pipe was opened as the folder")
	}
}
