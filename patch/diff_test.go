package patch

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"pgregory.net/rapid"
)

func anyValue(depth int) *rapid.Generator[any] {
	plain := rapid.SampledFrom([]any{0, 1, "a", "a text that is long enough to be worth an operation of its own", true, false})
	if depth == 0 {
		return plain
	}
	inner := anyValue(depth - 1)
	return rapid.OneOf(plain, rapid.SliceOfN(inner, 0, 8).AsAny(), rapid.MapOf(rapid.SampledFrom([]string{"a", "b/c", "~"}), inner).AsAny())
}

func TestChangeLeadsFromOneValueToTheOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := rapid.SliceOfN(anyValue(2), 20, 300).Draw(t, "list")
		old, _ := json.Marshal(list)
		for range rapid.IntRange(1, 80).Draw(t, "edits") {
			from := rapid.IntRange(0, len(list)).Draw(t, "from")
			list = slices.Replace(list, from, rapid.IntRange(from, min(from+3, len(list))).Draw(t, "to"), rapid.SliceOfN(anyValue(2), 0, 3).Draw(t, "with")...)
		}
		now, _ := json.Marshal(list)
		var ops Ops
		ops.Add("/v", old)
		ops.Change("/v", old, now)
		var frame struct {
			Ops jsonpatch.Patch `json:"JsonPatch"`
		}
		if err := json.Unmarshal(ops.Frame(""), &frame); err != nil {
			t.Fatal(err)
		}
		if got, err := frame.Ops.Apply([]byte("{}")); err != nil || !jsonpatch.Equal(got, fmt.Appendf(nil, `{"v":%s}`, now)) {
			t.Fatalf("got %s, %v; want %s", got, err, now)
		}
	})
}

func TestFeedSendsOnlyWhatChangedInALargeMember(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type row struct{ ID, Title string }
		rows := make([]row, 2000)
		for i := range rows {
			rows[i] = row{fmt.Sprint("t", i), "Work"}
		}
		feed, frames := NewFeed(), make(chan string, 2)
		feed.Provide("queues", func(context.Context) (map[string]any, error) { return map[string]any{"p": rows}, nil })
		go func() {
			_ = feed.Stream(t.Context(), func(frame []byte) error {
				frames <- string(frame)
				return nil
			})
		}()
		_, _ = <-frames, <-frames
		renamed := slices.Clone(rows)
		renamed[1500].Title = "Play"
		for _, step := range []struct {
			rows []row
			want string
		}{
			{renamed, `{"op":"replace","path":"/queues/p/1500/Title","value":"Play"}`},
			{slices.Concat(renamed[1:], renamed[:1]), `{"op":"remove","path":"/queues/p/0"},{"op":"add","path":"/queues/p/1999","value":{"ID":"t0","Title":"Work"}}`},
		} {
			feed.Put("queues", "p", step.rows)
			if got := <-frames; got != `{"JsonPatch":[`+step.want+`],"cursor":"feed"}` {
				t.Errorf("got %.300s, want %s", got, step.want)
			}
		}
		time.Sleep(feedPause)
	})
}
