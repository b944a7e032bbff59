package queue

import (
	"fmt"
	"testing"

	"agentd/daemon/wire"
	"agentd/providers"
)

func TestUnattendedNeverMeansTheHost(t *testing.T) {
	on, off := new(true), new(false)
	night := wire.QueueSettings{Unattended: true, Mode: providers.FullMode, Place: "big"}
	for name, tt := range map[string]struct {
		from   wire.QueueSettings
		change wire.QueueChange
		want   string
	}{
		"by itself":               {change: wire.QueueChange{Unattended: on}, want: "full sandbox"},
		"after the host":          {wire.QueueSettings{Place: wire.Host}, wire.QueueChange{Unattended: on}, "full sandbox"},
		"after another place":     {wire.QueueSettings{Place: "big"}, wire.QueueChange{Unattended: on}, "full big"},
		"with the host":           {change: wire.QueueChange{Unattended: on, Place: new(wire.Host)}, want: "refused"},
		"moved to the host":       {night, wire.QueueChange{Place: new(wire.Host)}, "refused"},
		"with its place cleared":  {night, wire.QueueChange{Place: new("")}, "full sandbox"},
		"with another mode":       {night, wire.QueueChange{Mode: new(providers.AskMode)}, "refused"},
		"turned off":              {night, wire.QueueChange{Unattended: off, Place: new(wire.Host)}, "edit host"},
		"turned off, with a mode": {night, wire.QueueChange{Unattended: off, Mode: new(providers.FullMode)}, "full big"},
	} {
		next := changeSettings(tt.from, tt.change)
		got := fmt.Sprint(next.Mode, " ", next.Place)
		if checkAttendance(next) != nil {
			got = "refused"
		}
		if got != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
}
