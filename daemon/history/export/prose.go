package export

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	mdtext "github.com/yuin/goldmark/text"

	"agentd/daemon/wire/quote"
	"agentd/lazy"
)

const (
	// maxProseBytes is the longest text that is parsed. Some Markdown takes time that grows with the square of its length.
	maxProseBytes = 256 << 10
	// maxMends bounds the passes over a text, since each mend can bring more of it to be read as Markdown.
	maxMends = 4
	// following stands for the next turn.
	following = "\n\n# next"
)

var (
	fenceLine     = lazy.Regexp("(?m)^ {0,3}(`{3,}|~{3,})")
	inlineEscaper = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "<", `\<`, "[", `\[`)
)

// inline makes someone's words fit into one of the export's own lines.
func inline(text string) string { return inlineEscaper.Replace(quote.Line(text)) }

// prose keeps a message's Markdown, less what would reach beyond the message: a fence that is left open, HTML,
// an image that a viewer would fetch, or a heading that passes for a speaker's. If need be, it is shown as code.
func prose(text string) string {
	text = strings.TrimSpace(quote.Plain(text))
	if len(text) > maxProseBytes {
		return quote.Block("markdown", text)
	}
	for mended, pass := text, 0; pass < maxMends; pass++ {
		next, possible := mend(mended)
		if !possible {
			break
		} else if next == mended {
			return mended
		}
		mended = next
	}
	return quote.Block("markdown", text)
}

// mend escapes HTML, or else closes an open fence.
func mend(text string) (mended string, possible bool) {
	source := []byte(text + following)
	document := goldmark.DefaultParser().Parse(mdtext.NewReader(source))
	var html []mdtext.Segment
	possible = true
	_ = ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) { // it never fails
		switch n := node.(type) {
		case *ast.RawHTML:
			html = append(html, n.Segments.At(0))
		case *ast.HTMLBlock:
			html = append(html, n.Lines().Sliced(0, n.Lines().Len())...)
		case *ast.Image:
			possible = false
		case *ast.Heading:
			possible = possible && (n.Level != 2 || !slices.Contains([]string{"User", "Agent"}, string(n.Lines().Value(source))))
		}
		return ast.WalkContinue, nil
	})
	switch last := document.LastChild(); {
	case len(html) > 0:
		return escapeHTML(text, html), possible
	case last.Kind() == ast.KindFencedCodeBlock:
		opening := fenceLine().FindAllSubmatch(source[:last.Lines().At(0).Start], -1)
		return text + "\n" + string(opening[len(opening)-1][1]), possible
	default:
		return text, possible && last.Kind() == ast.KindHeading
	}
}

func escapeHTML(text string, html []mdtext.Segment) string {
	inHTML := make([]bool, len(text))
	for _, segment := range html {
		for i := segment.Start; i < min(segment.Stop, len(text)); i++ {
			inHTML[i] = true
		}
	}
	var escaped strings.Builder
	for i := range len(text) {
		if text[i] == '<' && inHTML[i] {
			escaped.WriteByte('\\')
		}
		escaped.WriteByte(text[i])
	}
	return escaped.String()
}
