package search

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// word is a run of letters and digits in a text.
type word struct{ start, end int }

// isOwnWord is true of scripts that put no spaces between words. Each of their characters is
// indexed as a word, and a query becomes a phrase of them.
func isOwnWord(r rune) bool {
	return r >= 0x1100 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul))
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) }

func wordsOf(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		start := -1
		for i, r := range text {
			alone := isOwnWord(r)
			if start >= 0 && (alone || !inWord(r)) {
				if !yield(word{start, i}) {
					return
				}
				start = -1
			}
			if alone && !yield(word{i, i + utf8.RuneLen(r)}) {
				return
			}
			if start < 0 && !alone && inWord(r) {
				start = i
			}
		}
		if start >= 0 {
			yield(word{start, len(text)})
		}
	}
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// indexable prepares text for SQLite's tokenizer, which folds case and accents by itself.
func indexable(text string) string {
	if isASCII(text) {
		return text
	}
	var spaced strings.Builder
	text = norm.NFKC.String(text)
	for w := range wordsOf(text) {
		spaced.WriteString(text[w.start:w.end])
		spaced.WriteByte(' ')
	}
	return spaced.String()
}

// fold drops case and accents, to find in a snippet what the index found.
func fold(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
}

// term is words that must follow each other: a quoted phrase, or something like main.go.
type term struct {
	words  []string
	prefix bool // of the last word
	quoted bool
}

// parse reads any text as terms. A quote that is not closed runs to the end.
func parse(query string) (terms []term) {
	query = strings.NewReplacer("“", `"`, "”", `"`).Replace(norm.NFKC.String(query))
	pieces := strings.Split(query, `"`)
	for i, piece := range pieces {
		if i%2 == 1 {
			terms = append(terms, termOf(piece, true, i+1 < len(pieces) && strings.HasPrefix(pieces[i+1], "*")))
			continue
		}
		for field := range strings.FieldsSeq(piece) {
			terms = append(terms, termOf(field, false, strings.HasSuffix(field, "*")))
		}
	}
	return slices.DeleteFunc(terms, func(t term) bool { return len(t.words) == 0 })
}

func termOf(text string, quoted, prefix bool) term {
	t := term{quoted: quoted, prefix: prefix}
	for w := range wordsOf(text) {
		t.words = append(t.words, text[w.start:w.end])
	}
	return t
}

// asPrefixes lets the terms that were not quoted match the start of a word.
func asPrefixes(terms []term) []term {
	const shortest = 3 // anything shorter begins too many words to be quick
	terms = slices.Clone(terms)
	for i, t := range terms {
		terms[i].prefix = t.prefix || !t.quoted && len(t.words[len(t.words)-1]) >= shortest
	}
	return terms
}
