package excerpt

import (
	"strings"
	"testing"
)

func TestFailingPart(t *testing.T) {
	passing := strings.Repeat("ok - handles an error\n", 100)
	for name, tt := range map[string]struct{ log, want, unwanted string }{
		"a verdict in the middle":  {passing + "not ok 62 - sums\n  want 3\n" + passing, "not ok 62 - sums\n  want 3\n", "[…]"},
		"two, apart":               {"--- FAIL: TestA\n" + passing + "\x1b[31m--- FAIL: TestB\x1b[0m\r\n", "[…]\nok - handles an error\n", "\x1b"},
		"a compiler's complaint":   {strings.Repeat("compiling\n", 50) + "main.go:3:1: undefined: x\n", "main.go:3:1", "[…]"},
		"after an endless line":    {strings.Repeat("x", 1<<20) + "\nFAILED test_a.py\n", "FAILED test_a.py", strings.Repeat("x", 500)},
		"more than can be carried": {strings.Repeat("not ok\n", 10_000), "not ok", strings.Repeat("not ok\n", 2000)},
	} {
		if got := Failure(strings.NewReader(tt.log)); !strings.Contains(got, tt.want) || strings.Contains(got, tt.unwanted) || len(got) > maxFailure {
			t.Errorf("%s: got %.600q", name, got)
		}
	}
	if got := Failure(strings.NewReader("one\ntwo\n")); got != "" {
		t.Errorf("with nothing that stands out: got %q", got)
	}
}

func TestFailureFirst(t *testing.T) {
	for text, want := range map[string]string{
		"it failed:\nok - an error\nnot ok 2\nok 3": "it failed:\nnot ok 2\nok 3",
		"it failed:\ncompiling\nmain.go:3:1: no":    "it failed:\nmain.go:3:1: no",
		"it failed:\none\ntwo":                      "it failed:\none\ntwo",
		"":                                          "",
	} {
		if got := FailureFirst(text); got != want {
			t.Errorf("%q: got %q; want %q", text, got, want)
		}
	}
}
