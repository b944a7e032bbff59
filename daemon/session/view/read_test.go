package view

import (
	"testing"
)

func TestWindowBounds(t *testing.T) {
	for name, tt := range map[string]struct {
		window   Window
		from, to int
	}{
		"the newest":      {Window{Limit: 10}, 90, 100},
		"before":          {Window{Before: new(5), Limit: 10}, 0, 5},
		"from the start":  {Window{After: new(-1), Limit: 10}, 0, 10},
		"after the first": {Window{After: new(0), Limit: 10}, 1, 11},
		"between":         {Window{After: new(3), Before: new(6), Limit: 10}, 4, 6},
	} {
		if from, to := tt.window.bounds(100); from != tt.from || to != tt.to {
			t.Errorf("%s: got [%d, %d), want [%d, %d)", name, from, to, tt.from, tt.to)
		}
	}
}
