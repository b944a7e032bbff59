package web

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"
	"time"
)

// policy lets the page run only its own scripts and reach only its own origin, whatever an agent
// writes. Styles may be inline because xterm.js makes its style sheet at run time.
const policy = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; " +
	"img-src 'self' data: blob:; connect-src 'self'; manifest-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

const (
	page   = "/index.html"
	assets = "/assets/" // the names in here hold a hash of their content
)

const unbuilt = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>agentd</title>
<body style="font: 15px/1.6 system-ui; max-width: 36em; margin: 15vh auto; padding: 0 1em">
<h1>This binary has no dashboard</h1>
<p>The CLI and the API work. To add the dashboard, run <code>scripts/install</code> or
<code>scripts/run</code> in the repository, or by hand:</p>
<pre>npm --prefix web ci
npm --prefix web run build
go build</pre>
<p>Then restart agentd.</p>
`

// site serves a build, in which every file is stored once, as dist/NAME.gz.
type site struct{ files fs.FS }

func (s site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Security-Policy", policy)
	h.Set("X-Frame-Options", "DENY")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "no-referrer")
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cache-Control", "no-cache")
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		h.Set("Allow", "GET, HEAD")
		http.Error(w, "the dashboard is read-only; the API is under /api/v1", http.StatusMethodNotAllowed)
		return
	}

	name := path.Clean("/" + r.URL.Path)
	body, err := s.read(name)
	switch {
	case strings.HasPrefix(name, assets) && err != nil:
		http.NotFound(w, r) // asked for by the page of another version
		return
	case strings.HasPrefix(name, assets):
		h.Set("Cache-Control", "public, max-age=31536000, immutable")
	case err != nil:
		name = page
		if body, err = s.read(page); err != nil {
			http.ServeContent(w, r, page, time.Time{}, strings.NewReader(unbuilt))
			return
		}
	}

	h.Add("Vary", "Accept-Encoding")
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		h.Set("Content-Encoding", "gzip")
	} else if body, err = gunzip(body); err != nil {
		http.Error(w, "the dashboard's build is damaged; build it again", http.StatusInternalServerError)
		return
	}
	h.Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
	h.Set("ETag", fmt.Sprintf(`"%08x"`, crc32.ChecksumIEEE(body)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
}

func (s site) read(name string) ([]byte, error) {
	return fs.ReadFile(s.files, "dist"+name+".gz")
}

func gunzip(packed []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}
