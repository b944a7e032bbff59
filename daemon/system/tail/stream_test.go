package tail

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
)

func TestAStreamGivesWhatAReaderDoes(t *testing.T) {
	const limit = 2 * bufferSize
	text := "first\n\n" + strings.Repeat("a", limit) + "\n" + strings.Repeat("b", limit+1) + "\nlast\n" + strings.Repeat("c", 3*limit)
	path := filepath.Join(t.TempDir(), "lines")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	type lines interface {
		Next() (Line, bool, error)
		Offset() int64
		Rest() []byte
		Preceding(offset, n int64) []byte
	}
	all := func(r lines, err error) (seen []any) {
		for more := true; more && err == nil; {
			seen = append(seen, r.Offset(), string(r.Preceding(r.Offset(), remembered)))
			var line Line
			line, more, err = r.Next()
			seen = append(seen, string(line.Data), line.Skipped)
		}
		return append(seen, err, string(r.Rest()), string(r.Preceding(r.Offset()+10, remembered)))
	}
	for _, offset := range []int64{0, 6, 8 + limit} {
		file, err := Open(path, offset, limit)
		want := all(file, err)
		_ = file.Close()
		if got := all(NewStream(iotest.HalfReader(strings.NewReader(text)), offset, limit)); !reflect.DeepEqual(got, want) {
			t.Errorf("from %d: got %.20v, want %.20v", offset, got, want)
		}
	}
}
