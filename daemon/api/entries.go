package api

import (
	"context"
	"encoding/json"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"agentd/daemon/session/view"
	"agentd/daemon/wire"
	"agentd/providers"
)

// storedEntry is an entry that is passed on as it was stored, and described as what it holds.
type storedEntry struct{ json.RawMessage }

// Schema implements huma.SchemaProvider.
func (storedEntry) Schema(registry huma.Registry) *huma.Schema {
	return registry.Schema(reflect.TypeFor[providers.Entry](), true, "")
}

// optionalInt is a query parameter that can be told from one that was left out.
type optionalInt struct {
	value int
	set   bool
}

// Schema implements huma.SchemaProvider.
func (*optionalInt) Schema(huma.Registry) *huma.Schema { return &huma.Schema{Type: huma.TypeInteger} }

// Receiver implements huma.ParamWrapper.
func (o *optionalInt) Receiver() reflect.Value { return reflect.ValueOf(&o.value).Elem() }

// OnParamSet implements huma.ParamReactor.
func (o *optionalInt) OnParamSet(isSet bool, _ any) { o.set = isSet }

func (o *optionalInt) pointer() *int {
	if !o.set {
		return nil
	}
	return &o.value
}

type entriesQuery struct {
	SessionPath
	After  optionalInt `query:"after" doc:"An index, exclusive; -1 starts at the beginning"`
	Before optionalInt `query:"before" doc:"An index, exclusive"`
	Limit  int         `query:"limit" minimum:"1" default:"200" doc:"At most 1,000"`
}

const mostEntries = 1000

func entryRoutes(r *router) {
	route(r, "GET /sessions/{id}/entries", "listEntries", "List entries in order, the newest by default",
		func(ctx context.Context, in *entriesQuery) (*reply[wire.List[storedEntry]], error) {
			window := view.Window{After: in.After.pointer(), Before: in.Before.pointer(), Limit: min(in.Limit, mostEntries)}
			stored, err := r.Sessions.Entries(ctx, in.ID, window)
			entries := make([]storedEntry, len(stored))
			for i, data := range stored {
				entries[i] = storedEntry{data}
			}
			return respondList(entries, err)
		})
	route(r, "GET /sessions/{id}/entries/{index}", "getEntry", "Get one entry, uncut",
		func(ctx context.Context, in *struct {
			SessionPath
			Index int `path:"index"`
		},
		) (*reply[storedEntry], error) {
			data, err := r.Sessions.Entry(ctx, in.ID, in.Index)
			return respond(storedEntry{data}, err)
		})
}
