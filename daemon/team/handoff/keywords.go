package handoff

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"agentd/lazy"
)

const maxKeywords = 12

// word keeps names such as store/tx.go and POL-358 whole.
var word = lazy.Regexp(`[\pL\pN_]+(?:[./-][\pL\pN_]+)*`)

var commonWords = strings.Fields(`about add added after all also and any are because been before being but can could did does done
	each for from had has have here how into its just may more most must need needs new next not now off one only other our out
	over should some still than that the their them then there these they this too use used uses using very was were what when
	where which while who why will with would yet you your`)

// keywords lists the words that a text uses most, the earlier of two equals first.
func keywords(text string) []string {
	found := []string{}
	uses := map[string]int{}
	for _, w := range word().FindAllString(strings.ToLower(text), -1) {
		if length := utf8.RuneCountInString(w); length < 3 || length > 60 || slices.Contains(commonWords, w) || strings.Trim(w, "0123456789.") == "" {
			continue
		}
		uses[w]++
		if uses[w] == 1 {
			found = append(found, w)
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return cmp.Compare(uses[b], uses[a]) })
	return found[:min(len(found), maxKeywords)]
}
