package api

import (
	"context"
	"encoding/json"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"agentd/daemon/session/view"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
	"agentd/xslices"
)

// storedEntry is an entry that is passed on as it was stored, and described as what it holds.
type storedEntry struct{ json.RawMessage }

// Schema implements huma.SchemaProvider.
func (storedEntry) Schema(registry huma.Registry) *huma.Schema {
	return registry.Schema(reflect.TypeFor[providers.Entry](), true, "")
}

const mostEntries = 1000

func entryRoutes(r *router) {
	handleRaw(r, route.ListEntries, func(ctx context.Context, in *route.EntryQuery) (*reply[wire.List[storedEntry]], error) {
		window := view.Window{After: in.After.Get(), Before: in.Before.Get(), Limit: min(in.Limit, mostEntries)}
		stored, err := r.Sessions.Entries(ctx, in.ID, window)
		entries := xslices.Map(stored, func(data json.RawMessage) storedEntry { return storedEntry{data} })
		return &reply[wire.List[storedEntry]]{wire.ListOf(entries)}, err
	})
	handleRaw(r, route.GetEntry, func(ctx context.Context, in *route.EntryPath) (*reply[storedEntry], error) {
		data, err := r.Sessions.Entry(ctx, in.ID, in.Index)
		return &reply[storedEntry]{storedEntry{data}}, err
	})
}
