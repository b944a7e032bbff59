package patch

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestFrame(t *testing.T) {
	var object Object
	object.Set(`a"b`, []byte("1"))
	var ops Ops
	ops.Add("/all", object.JSON())
	ops.Remove(Path("all", "x/y~z"))
	const want = `{"JsonPatch":[{"op":"add","path":"/all","value":{"a\"b":1}},{"op":"remove","path":"/all/x~1y~0z"}],"cursor":"c"}`
	if got := string(ops.Frame("c")); got != want {
		t.Errorf("got %s", got)
	}
}

func TestAStalledSubscriberIsToldAndHoldsUpNobody(t *testing.T) {
	var hub Hub
	stalled, reading := hub.Subscribe("t"), hub.Subscribe("t")
	for rev := int64(1); rev <= 10; rev++ {
		hub.Publish("t", Frame{Rev: rev, Data: make([]byte, queueLimit/2)})
		if frames, err := reading.Next(t.Context()); err != nil || len(frames) != 1 || frames[0].Rev != rev {
			t.Fatalf("revision %d: %d frames, %v", rev, len(frames), err)
		}
	}
	if _, err := stalled.Next(t.Context()); !errors.Is(err, ErrBehind) {
		t.Fatalf("got %v, want ErrBehind", err)
	}
	hub.Publish("t", Frame{Rev: 11})
	if frames, err := stalled.Next(t.Context()); err != nil || len(frames) != 1 || frames[0].Rev != 11 {
		t.Errorf("after the gap: %d frames, %v", len(frames), err)
	}
	stalled.Close()
	reading.Close()
	if hub.Watched("t") {
		t.Error("the topic outlived its subscribers")
	}
}

func TestFeedSendsTheLatestAndRemovesOnlyWhatAClientHas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		feed, frames := NewFeed(), make(chan string)
		feed.Provide("things", func(context.Context) (map[string]any, error) { return map[string]any{"old": 0}, nil })
		go func() {
			_ = feed.Stream(t.Context(), func(frame []byte) error {
				frames <- string(frame)
				return nil
			})
		}()
		<-frames
		feed.Put("things", "new", 1)
		feed.Put("things", "new", 2)
		feed.Remove("things", "old")
		feed.Remove("things", "unknown")
		for _, want := range []string{
			Ready,
			`{"JsonPatch":[{"op":"add","path":"/things/new","value":2},{"op":"remove","path":"/things/old"}],"cursor":"feed"}`,
		} {
			if got := <-frames; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
		time.Sleep(feedPause) // on the bubble's clock, so that the stream sees its context end
	})
}
