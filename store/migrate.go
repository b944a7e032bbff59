package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// copySuffix, with a format's number, names the copy that is made before an upgrade from that format.
const copySuffix = ".format-"

// migrate upgrades the database, and leaves one copy of it as it was before.
// While it does, user_version is the format of that copy, so that a crash between two migrations does not replace it.
func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	migrator, err := goose.NewProvider(goose.DialectSQLite3, s.db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	var copied int64
	stored, latest, err := migrator.GetVersions(ctx)
	if err == nil {
		err = s.db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&copied)
	}
	switch {
	case err != nil:
		return err
	case stored == latest && copied == 0:
		return nil
	case stored > latest:
		return fmt.Errorf("%s was written by a newer agentd (format %d; this one knows %d); upgrade agentd", s.path, stored, latest)
	case stored > 0 && (copied == 0 || copied == stored): // with no migration done, the older agentd may have run again
		copied = stored
		if err := s.copyTo(ctx, s.safetyCopy(copied)); err != nil {
			return fmt.Errorf("copy the database before upgrading it: %w", err)
		}
		if err := s.noteCopy(ctx, copied); err != nil {
			return err
		}
	}
	if _, err := migrator.Up(ctx); err != nil || copied == 0 {
		return err
	}
	for _, path := range s.copiesAndRemains() {
		if path != s.safetyCopy(copied) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	if err != nil {
		return fmt.Errorf("remove the copy from an earlier upgrade: %w", err)
	}
	return s.noteCopy(ctx, 0)
}

func (s *Store) noteCopy(ctx context.Context, format int64) error {
	_, err := s.db.ExecContext(ctx, "PRAGMA user_version = "+strconv.FormatInt(format, 10))
	return err
}

func (s *Store) safetyCopy(format int64) string {
	return s.path + copySuffix + strconv.FormatInt(format, 10)
}

func (s *Store) safetyCopies() []string { return s.copiesEnding(regexp.MustCompile(`^\d+$`)) }

// copiesAndRemains lists the safety copies, with what a crash left of one.
func (s *Store) copiesAndRemains() []string {
	return s.copiesEnding(regexp.MustCompile(`^\d+(\.partial-\d+)?(-journal)?$`))
}

func (s *Store) copiesEnding(ending *regexp.Regexp) (paths []string) {
	dir, name := filepath.Split(s.path)
	entries, _ := os.ReadDir(dir) // the database was opened there
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry.Name(), name+copySuffix); ok && ending.MatchString(rest) {
			paths = append(paths, dir+entry.Name())
		}
	}
	return paths
}
