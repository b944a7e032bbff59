package command_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentd/daemon/workspace/command"
)

func TestLogKeepsItsStartAndIsReadInWholeCharacters(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	want := "x" + strings.Repeat("é", 20_000)
	log := command.Log{File: file, Room: len(want)}
	for _, text := range []string{want + "cut", "dropped"} {
		if n, err := log.Write([]byte(text)); n != len(text) || err != nil {
			t.Fatalf("writing %d bytes gave %d, %v", len(text), n, err)
		}
	}
	first, errFirst := command.ReadLog(file, 0)
	second, errSecond := command.ReadLog(file, first.Next)
	if errFirst != nil || errSecond != nil || second.Text == "" || first.Text+second.Text != want || second.Next != second.Size {
		t.Errorf("got pages of %d and %d bytes, of %d: %v, %v", len(first.Text), len(second.Text), second.Size, errFirst, errSecond)
	}
}
