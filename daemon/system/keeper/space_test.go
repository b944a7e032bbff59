package keeper

import (
	"os"
	"testing"
	"time"
)

// Each change to the output has the daemon read it, and then see to its space. If that changed it too, the daemon would spin.
func TestSeeingToSpaceAgainLeavesTheOutputAlone(t *testing.T) {
	for _, size := range []int{0, blockSize, 2 * reserve} {
		f, long := NewFolder(t.TempDir()), time.Unix(1e9, 0)
		if err := os.WriteFile(f.Output(), make([]byte, size), 0o600); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if err := os.Chtimes(f.Output(), long, long); err != nil {
				t.Fatal(err)
			}
			f.Reserve(0)
			if f.OutOfSpace() {
				t.Fatal("the disk counts as full")
			}
		}
		if info, err := os.Stat(f.Output()); err != nil || !info.ModTime().Equal(long) {
			t.Errorf("an output of %d bytes was touched again (%v)", size, err)
		}
	}
}
