package mirror

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// exclusions are patterns of the folders whose conversations are not mirrored.
type exclusions []string

func exclusionsOf(configured []string) (x exclusions) {
	home, _ := os.UserHomeDir() // without one, no transcript is found either
	for _, pattern := range configured {
		if rest, ok := strings.CutPrefix(pattern, "~/"); ok {
			pattern = filepath.Join(home, rest)
		}
		pattern = filepath.Clean(pattern)
		x = append(x, pattern, resolve(pattern)) // an agent may note its folder either way
	}
	return x
}

// cover reports whether a folder is excluded, or lies in one that is.
func (x exclusions) cover(folder string) bool {
	return folder != "" && slices.ContainsFunc(x, func(pattern string) bool {
		return within(folder, pattern) || doublestar.MatchUnvalidated(pattern+"/**", folder)
	})
}
