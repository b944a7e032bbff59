// Package manual holds the generated part of a page in docs/reference to the code that it describes.
package manual

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
)

var update = flag.Bool("update", false, "write the generated part of the manual")

// Check fails unless docs/reference/NAME.md ends in reference, or with -update makes it so.
func Check(t *testing.T, name, source, reference string) {
	t.Helper()
	path := filepath.Join(harness.Source(), "docs", "reference", name+".md")
	regenerate := "go test ./daemon/cli ./daemon/api ./daemon/api/mcp -run TestManual -update"
	mark := fmt.Sprintf("<!-- The rest is generated from %s: %s -->\n", source, regenerate)
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	byHand, _, _ := strings.Cut(string(page), mark)
	want := byHand + mark + reference
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Errorf("docs/reference/%s.md is out of date; run `%s`", name, regenerate)
	}
}
