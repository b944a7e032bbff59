package mirror

import (
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"agentd/daemon/config"
	"agentd/daemon/system/fspath"
)

// exclusions are patterns of the folders whose conversations are not mirrored.
type exclusions []string

func exclusionsOf(configured []string) (x exclusions) {
	for _, pattern := range configured {
		pattern = filepath.Clean(config.ExpandHome(pattern))
		x = append(x, pattern, fspath.Real(pattern)) // an agent may note its folder either way
	}
	return x
}

// cover reports whether a folder is excluded, or lies in one that is.
func (x exclusions) cover(folder string) bool {
	return folder != "" && slices.ContainsFunc(x, func(pattern string) bool {
		return fspath.Within(pattern, folder) || doublestar.MatchUnvalidated(pattern+"/**", folder)
	})
}
