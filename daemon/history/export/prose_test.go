package export

import (
	"bytes"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
)

var proseCases = map[string]string{
	"**Done.**\n\n```go\nif a < b {}\n```\n\n## Summary\n\n`<b>`": "",
	"- a list\n\n  ```\n  whose item closes its fence":            "",
	"```go\nfunc f() {":          "```go\nfunc f() {\n```",
	"```\na\n```\n~~~~\n```":     "```\na\n```\n~~~~\n```\n~~~~",
	"```":                        "```\n```",
	"\x1b[31mred\x1b[0m\r\nline": "red\nline",
	"A List<String> here":        `A List\<String> here`,
	"<!-- never closed\n```":     "\\<!-- never closed\n```\n```",
	"<script>alert(1)</script>":  `\<script>alert(1)\</script>`,
	"![](https://example.com/a)": "```markdown\n![](https://example.com/a)\n```",
	"Done.\n\n## User\n\nThanks": "```markdown\nDone.\n\n## User\n\nThanks\n```",
}

func TestProse(t *testing.T) {
	for text, want := range proseCases {
		if want == "" {
			want = text
		}
		if got := prose(text); got != want {
			t.Errorf("prose(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzProse(f *testing.F) {
	for text := range proseCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var page bytes.Buffer
		if err := goldmark.Convert([]byte(prose(text)+"\n\n## User\n"), &page); err != nil {
			t.Fatal(err)
		}
		html := page.String()
		if !strings.HasSuffix(html, "<h2>User</h2>\n") || strings.Contains(html, "<!-- raw HTML omitted -->") || strings.Contains(html, "<img") {
			t.Errorf("%q gives %q", text, html)
		}
	})
}
