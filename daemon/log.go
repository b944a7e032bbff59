package daemon

import (
	"io"
	"log/slog"

	"github.com/DeRuina/timberjack"

	"agentd/daemon/api/auth"
)

// maxLogMiB bounds the log, and the one older file that is kept beside it.
const maxLogMiB = 10

// openLog writes JSON lines to the log file. It becomes the default
// logger, so that what libraries log is bounded and redacted too.
func (d *Daemon) openLog() *slog.Logger {
	file := &timberjack.Logger{Filename: d.Paths.Log, MaxSize: maxLogMiB, MaxBackups: 1, FileMode: 0o600}
	d.onClose(file.Close)
	var level slog.Level
	_ = level.UnmarshalText([]byte(d.Config.LogLevel)) // config.Load has checked it
	handlers := []slog.Handler{slog.NewJSONHandler(redacted{file}, &slog.HandlerOptions{Level: level})}
	if d.Console != nil {
		handlers = append(handlers, slog.NewTextHandler(redacted{d.Console}, &slog.HandlerOptions{Level: slog.LevelWarn}))
	}
	log := slog.New(slog.NewMultiHandler(handlers...))
	slog.SetDefault(log)
	return log
}

// redacted keeps tokens out of a log, whoever puts them in. Each write is one whole record.
type redacted struct{ io.Writer }

func (r redacted) Write(record []byte) (int, error) {
	if _, err := r.Writer.Write(auth.Redact(record)); err != nil {
		return 0, err
	}
	return len(record), nil
}
