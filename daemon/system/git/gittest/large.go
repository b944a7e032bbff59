package gittest

import (
	"fmt"
	"strings"
	"testing"
)

// Large makes a repository of 20,000 files of 100 lines, in 1,000 folders.
func Large(b testing.TB) Dir {
	repo := Empty(b)
	repo.Git("config", "gc.auto", "0")
	for i := range 20000 {
		repo.Write(SourceFile(i), Source(i, -1, ""))
	}
	repo.Commit(".gitattributes", "* text=auto\n")
	repo.Git("repack", "--quiet", "-a", "-d")
	repo.Git("status") // git rereads files that are as new as its index, until it has refreshed that
	return repo
}

// SourceFile names one of them.
func SourceFile(i int) string { return fmt.Sprintf("pkg%d/sub%d/file%d.go", i%40, i/40%25, i) }

// Source is the content of a file, in which one line may be changed.
func Source(file, changed int, change string) string {
	var text strings.Builder
	for line := range 100 {
		if fmt.Fprintf(&text, "line %d of %d\n", line, file); line == changed {
			text.WriteString(change + "\n")
		}
	}
	return text.String()
}
