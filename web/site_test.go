package web

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
)

func packed(t *testing.T, text string) *fstest.MapFile {
	t.Helper()
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	if _, err := w.Write([]byte(text)); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return &fstest.MapFile{Data: b.Bytes()}
}

func request(s site, method, path string, header http.Header) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
	r.Header = header
	s.ServeHTTP(w, r)
	return w
}

func TestAddresses(t *testing.T) {
	built := site{fstest.MapFS{
		"dist/index.html.gz":      packed(t, "the page"),
		"dist/assets/app-1.js.gz": packed(t, "the script"),
	}}
	for name, tt := range map[string]struct {
		site              site
		method, path      string
		status            int
		body, kind, cache string
	}{
		"the page":                  {built, "GET", "/", 200, "the page", "text/html", "no-cache"},
		"a bookmarked session":      {built, "GET", "/sessions/abc", 200, "the page", "text/html", "no-cache"},
		"a script is kept for good": {built, "GET", "/assets/app-1.js", 200, "the script", "javascript", "immutable"},
		"an old script is no page":  {built, "GET", "/assets/app-0.js", 404, "not found", "text/plain", "no-cache"},
		"nothing can be posted":     {built, "POST", "/", 405, "/api/v1", "text/plain", "no-cache"},
		"no build says what to do":  {site{fstest.MapFS{}}, "GET", "/", 200, "run build", "text/html", "no-cache"},
	} {
		t.Run(name, func(t *testing.T) {
			w := request(tt.site, tt.method, tt.path, nil)
			if w.Code != tt.status || !strings.Contains(w.Body.String(), tt.body) {
				t.Errorf("got %d %q; want %d with %q", w.Code, w.Body, tt.status, tt.body)
			}
			for key, want := range map[string]string{
				"Content-Type":            tt.kind,
				"Cache-Control":           tt.cache,
				"Content-Security-Policy": "frame-ancestors 'none'",
			} {
				if got := w.Header().Get(key); !strings.Contains(got, want) {
					t.Errorf("%s = %q; want %q in it", key, got, want)
				}
			}
		})
	}
}

func TestFilesAreSentCompressedAndOnce(t *testing.T) {
	file := packed(t, "the page")
	s := site{fstest.MapFS{"dist/index.html.gz": file}}
	header := http.Header{"Accept-Encoding": {"gzip, br"}}

	first := request(s, "GET", "/", header)
	if first.Header().Get("Content-Encoding") != "gzip" || !bytes.Equal(first.Body.Bytes(), file.Data) {
		t.Fatalf("got %v %q; want the stored bytes as gzip", first.Header(), first.Body)
	}
	header.Set("If-None-Match", first.Header().Get("ETag"))
	if again := request(s, "GET", "/", header); again.Code != http.StatusNotModified {
		t.Errorf("second request got %d; want 304", again.Code)
	}
}
