// Package lazy puts off work that a package would otherwise do as the program starts.
//
// Every keeper is this same binary, and holds for good whatever its packages allocate then.
package lazy

import (
	"os"
	"regexp"
	"strings"
	"sync"
)

// Regexp compiles a pattern when it is first used. A test binary compiles it at once, so that a bad one fails there.
func Regexp(pattern string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if strings.HasSuffix(os.Args[0], ".test") {
		compiled()
	}
	return compiled
}
