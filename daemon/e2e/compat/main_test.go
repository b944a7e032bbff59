// Package compat holds this version to what earlier ones promised: the names and shapes that
// clients rely on, and the data folders that they wrote. See docs/development/releases.md.
package compat

import (
	"flag"
	"testing"

	"agentd/daemon/e2e/harness"
)

var (
	record = flag.Bool("record", false, "add what is new to testdata/surface")
	keep   = flag.String("keep", "", "keep the data folders that this version writes in testdata/homes, as those of `VERSION`")
)

func TestMain(m *testing.M) { harness.Main(m) }
