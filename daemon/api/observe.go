package api

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"time"
)

type logKey struct{}

// observed logs each request at debug level and turns a panic into a problem.
// Only the method and the path are logged: headers and queries may hold secrets.
func observed(log *slog.Logger, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		log, began := log.With("method", req.Method, "path", req.URL.Path), time.Now()
		req = req.WithContext(context.WithValue(req.Context(), logKey{}, log))
		defer func() {
			if fault := recover(); fault == http.ErrAbortHandler { //nolint:errorlint // net/http compares it so too
				panic(fault) // a download that broke off must not look complete
			} else if fault != nil {
				log.Error("panic", "stack", string(debug.Stack()))
				writeProblem(w, req, fmt.Errorf("%v", fault))
			}
			log.Debug("request", "took", time.Since(began).String())
		}()
		next.ServeHTTP(w, req)
	})
}

// requestLog returns the logger of the request that ctx belongs to.
func requestLog(ctx context.Context) *slog.Logger {
	if log, ok := ctx.Value(logKey{}).(*slog.Logger); ok {
		return log
	}
	return slog.Default()
}
