package codex

import "testing"

func TestUnwrapHidesNothing(t *testing.T) {
	for command, want := range map[string]string{
		`/bin/bash -lc "echo 'a\\n' \$HOME"'; b'`: `echo 'a\n' $HOME; b`,
		`bash -c ls; rm x`:                        `bash -c ls; rm x`,
		`bash -c ls > x`:                          `bash -c ls > x`,
		`./bash -c ls`:                            `./bash -c ls`,
	} {
		if got := unwrap(command); got != want {
			t.Errorf("%s gives %s, want %s", command, got, want)
		}
	}
}
