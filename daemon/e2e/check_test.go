package e2e

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
)

// equal reports a difference and lets the test go on.
func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %.2000s, want %.2000s", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

// contains reports each of words that text lacks.
func contains(t testing.TB, what, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%s lacks %q: %.2000s", what, word, text)
		}
	}
}

// only returns the one entry that there must be.
func only(t testing.TB, what string, entries harness.Entries) harness.Entry {
	t.Helper()
	if len(entries) != 1 {
		t.Fatalf("want one %s, got %d: %v", what, len(entries), entries)
	}
	return entries[0]
}
