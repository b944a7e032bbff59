// Package web serves the dashboard from the binary.
//
// The build in dist is not committed. Without it the package still compiles, and its one page
// says how to build the dashboard.
package web

import (
	"embed"
	"net/http"
)

//go:embed all:dist
var build embed.FS

// Handler serves the dashboard's files, and its page at every address that is not a file.
func Handler() http.Handler { return site{build} }
