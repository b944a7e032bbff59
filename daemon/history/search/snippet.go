package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentd/daemon/wire"
	"agentd/xslices"
)

// How many bytes a snippet has before the first match, and in all.
const (
	snippetLead = 60
	snippetSize = 220
)

func join(parts []wire.SnippetPart) string {
	return strings.Join(xslices.Map(parts, func(part wire.SnippetPart) string { return part.Text }), "")
}

// snippet cuts one line out of text, around the first match.
func snippet(text string, terms []term) []wire.SnippetPart {
	matches := firstMatches(text, terms)
	from := 0
	if len(matches) > 0 {
		from = boundary(text, matches[0].start-snippetLead, matches[0].start)
	}
	to := boundary(text, from+snippetSize, from+snippetSize+snippetLead/2)
	var parts []wire.SnippetPart
	add := func(piece string, match bool) {
		if piece != "" {
			parts = append(parts, wire.SnippetPart{Text: singleSpaced(piece), Match: match})
		}
	}
	if from > 0 {
		add("…", false)
	}
	for _, m := range matches {
		m.start = max(m.start, from)
		if m.start < min(m.end, to) {
			add(text[from:m.start], false)
			add(text[m.start:m.end], true)
			from = m.end
		}
	}
	add(text[from:max(from, to)], false)
	if max(from, to) < len(text) {
		add("…", false)
	}
	return parts
}

// firstMatches finds the first match, and those that are near enough to share its snippet.
func firstMatches(text string, terms []term) (matches []word) {
	wanted := make([][]string, len(terms))
	longest := 0
	for i, t := range terms {
		wanted[i] = xslices.Map(t.words, fold)
		longest = max(longest, len(t.words))
	}
	var recent []word
	var folded []string
	for w := range wordsOf(text) {
		if len(matches) > 0 && w.start > matches[0].start+snippetSize {
			break
		}
		if len(recent) == longest {
			recent, folded = slices.Delete(recent, 0, 1), slices.Delete(folded, 0, 1)
		}
		recent, folded = append(recent, w), append(folded, fold(text[w.start:w.end]))
		for i, t := range terms {
			if endsWith(folded, wanted[i], t.prefix) {
				matches = append(matches, word{recent[len(recent)-len(t.words)].start, w.end})
			}
		}
	}
	slices.SortFunc(matches, func(x, y word) int { return x.start - y.start })
	return matches
}

func endsWith(words, phrase []string, prefix bool) bool {
	if len(words) < len(phrase) {
		return false
	}
	words, last := words[len(words)-len(phrase):], len(phrase)-1
	return (words[last] == phrase[last] || prefix && strings.HasPrefix(words[last], phrase[last])) && slices.Equal(words[:last], phrase[:last])
}

// boundary returns a place to cut at or after at: a space if one comes before limit, and never inside a character.
func boundary(text string, at, limit int) int {
	if at <= 0 || at >= len(text) {
		return max(0, min(at, len(text)))
	}
	if space := strings.IndexAny(text[at:min(limit, len(text))], " \n"); space >= 0 {
		return at + space
	}
	for at < len(text) && !utf8.RuneStart(text[at]) {
		at++
	}
	return at
}

func singleSpaced(text string) string {
	spaced := false
	return strings.Map(func(r rune) rune {
		wasSpaced := spaced
		spaced = unicode.IsSpace(r) || unicode.IsControl(r)
		if !spaced {
			return r
		} else if wasSpaced {
			return -1
		}
		return ' '
	}, text)
}
