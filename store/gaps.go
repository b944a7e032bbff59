package store

import (
	"context"
	"encoding/binary"
	"slices"
)

// When SQLite moves rows to another page, it leaves their bytes in the unused middle of the first, where
// secure_delete later fails to find them. VACUUM would be rid of those, but it holds up every commit for
// as long as it takes to write the whole database. So the gaps are zeroed in place, a few pages at a time.

const (
	// gapPages is how many pages one transaction looks at.
	gapPages = 512
	// From this many pages on, the number that starts an overflow page can look like a b-tree page's type.
	maxGapPage = 2 << 24
)

// gapOf returns the unallocated region of a b-tree page, as "Database File Format" in SQLite's manual
// describes it, and nil for any other page. Page 1 starts with the file's header, and holds no rows of ours.
func gapOf(page []byte) []byte {
	var header int
	switch page[0] {
	case 0x02, 0x05: // interior
		header = 12
	case 0x0a, 0x0d: // leaf
		header = 8
	default:
		return nil
	}
	cells, content := int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if start := header + 2*cells; start < content && content <= len(page) {
		return page[start:content]
	}
	return nil
}

func (tx *Tx) page(number int) ([]byte, error) {
	return one[[]byte](tx, `SELECT data FROM sqlite_dbpage WHERE pgno = ?`, number)
}

// findGaps lists the pages from a number on whose gap holds something, and reports whether there are more to look at.
func (tx *Tx) findGaps(from int) (pages []int, more bool, err error) {
	count, err := one[int](tx, `SELECT page_count FROM pragma_page_count`)
	if err != nil || count >= maxGapPage {
		return nil, false, err
	}
	for number := from; number <= min(count, from+gapPages-1); number++ {
		page, err := tx.page(number)
		if err != nil {
			return nil, false, err
		}
		if slices.ContainsFunc(gapOf(page), func(b byte) bool { return b != 0 }) {
			pages = append(pages, number)
		}
	}
	return pages, from+gapPages <= count, nil
}

// clearGaps reads each page again, since it may have changed after it was found.
func (tx *Tx) clearGaps(pages []int) error {
	for _, number := range pages {
		page, err := tx.page(number)
		if err != nil {
			return err
		}
		clear(gapOf(page))
		if err := tx.exec(`UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?`, page, number); err != nil {
			return err
		}
	}
	return nil
}

// transact is Store.Read or Store.Write.
type transact func(context.Context, func(*Tx) error) error

func clearAllGaps(ctx context.Context, read, write transact) error {
	for from, more := 2, true; more; from += gapPages {
		var pages []int
		err := read(ctx, func(tx *Tx) (err error) {
			pages, more, err = tx.findGaps(from)
			return err
		})
		if err == nil && len(pages) > 0 {
			err = write(ctx, func(tx *Tx) error { return tx.clearGaps(pages) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}
