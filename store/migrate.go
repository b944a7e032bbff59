package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	migrator, err := goose.NewProvider(goose.DialectSQLite3, s.db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	stored, latest, err := migrator.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case stored == latest:
		return nil
	case stored > latest:
		return fmt.Errorf("%s was written by a newer agentd (format %d; this one knows %d); upgrade agentd", s.path, stored, latest)
	case stored > 0:
		safetyCopy := fmt.Sprintf("%s.format-%d", s.path, stored)
		if err := s.Backup(ctx, safetyCopy); err != nil && !errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("copy the database before upgrading it: %w", err)
		}
	}
	_, err = migrator.Up(ctx)
	return err
}
