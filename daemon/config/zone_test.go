package config

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestLocalZoneIsTheOneThatDateUses(t *testing.T) {
	const rule = "EST5EDT,M3.2.0,M11.1.0"
	dir := t.TempDir()
	named, copied := filepath.Join(dir, "zoneinfo/America/New_York"), filepath.Join(dir, "localtime")
	for _, path := range []string{named, copied} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("TZif2\x00\n"+rule+"\n"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	const newYork = "-05:00 -04:00"
	for tz, want := range map[string]string{
		"America/New_York": newYork, ":America/New_York": newYork, ":" + named: newYork, named: newYork, copied: newYork, rule: newYork,
		"JST-9": "+09:00 +09:00", "<+0545>-5:45": "+05:45 +05:45", "UTC+3": "-03:00 -03:00",
	} {
		t.Setenv("TZ", tz)
		zone, err := Zone(LocalZone())
		if err != nil {
			t.Fatal(err)
		}
		winter := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
		if got := winter.In(zone).Format("-07:00 ") + winter.AddDate(0, 6, 0).In(zone).Format("-07:00"); got != want {
			t.Errorf("with TZ=%s, winter and summer are %s; want %s", tz, got, want)
		}
	}
}
