// Package e2e tests the built binary, with real git, real SQLite and the real agent CLIs.
// See package harness for how a test is written, and package model for the "@" directives in prompts.
package e2e

import (
	"testing"

	"agentd/daemon/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
