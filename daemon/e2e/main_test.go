// Package e2e tests the built binary, with real git, real SQLite and the real agent CLIs.
// See package harness for how a test is written, and package model for the "@" directives in prompts.
package e2e

import (
	"flag"
	"testing"

	"agentd/daemon/e2e/harness"
)

func TestMain(m *testing.M) {
	// Property tests are seeded and short, unless the command line says otherwise.
	for name, value := range map[string]string{"seed": "1", "checks": "10", "shrinktime": "5s", "nofailfile": "true"} {
		if err := flag.Set("rapid."+name, value); err != nil {
			panic(err)
		}
	}
	harness.Main(m)
}
