package board

import (
	"cmp"
	"context"
	"errors"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// AttachPage keeps a page, and a picture of it if there is one, with a version that was saved.
func (s *Service) AttachPage(ctx context.Context, h wire.Handoff, page wire.CapturedPage, png []byte) error {
	page.Screenshot, h.Page = len(png) > 0, &page
	return s.do(ctx, func(c *change) error {
		latest, err := latestHandoff(c.Tx, h.ProjectID, h.Branch)
		if latest.Version == h.Version {
			c.after = append(c.after, func() { s.Feed.Put(handoffCollection, h.ID, h) })
		}
		return cmp.Or(err, c.PutHandoff(handoffKey(h), wire.EncodeString(h)), c.PutHandoffScreenshot(handoffKey(h), png))
	})
}

// Screenshot returns the picture of a version's page, as a PNG.
func (s *Service) Screenshot(ctx context.Context, key store.HandoffKey) ([]byte, error) {
	return read(ctx, s, key.ProjectID, func(tx *store.Tx) ([]byte, error) {
		h, err := handoffAt(tx, key)
		if err != nil {
			return nil, err
		}
		if h.Merged {
			h.Version-- // it shows the page of the save that it came from
		}
		png, err := tx.HandoffScreenshot(handoffKey(h))
		if errors.Is(err, store.ErrNotFound) {
			err = problem.NoScreenshot.New("this version has no picture; that takes `agentd board --capture-page`, a dev server and Chromium")
		}
		return png, err
	})
}

// SaveMerged adds a version that is h with another key_context. It is refused as stale_version if h is no longer the newest.
func (s *Service) SaveMerged(ctx context.Context, h wire.Handoff, keyContext string) error {
	return s.do(ctx, func(c *change) error {
		latest, err := latestHandoff(c.Tx, h.ProjectID, h.Branch)
		if err = cmp.Or(err, checkCurrent(latest, wire.HandoffChange{ExpectedVersion: &h.Version})); err != nil {
			return err
		}
		merged := successor(latest, Agentd())
		merged.KeyContext, merged.Merged, merged.Page = keyContext, true, latest.Page
		_, err = c.addHandoff(merged)
		return err
	})
}
