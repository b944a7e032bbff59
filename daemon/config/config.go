// Package config finds agentd's files and reads its settings.
//
// No file is needed. A file that is there is read strictly: an error gives
// its line, and an unknown key is named instead of being ignored.
package config

import (
	"fmt"
	"time"

	"agentd/providers"
)

// DefaultListen is the address of a daemon that is told no other.
const DefaultListen = "127.0.0.1:7433"

// How a dormant session gets its memory back.
const (
	ResumeNative = "native" // the agent's own resume, and replay if that fails
	ResumeReplay = "replay" // always replay
)

// Config is config.toml. Every key is described in docs/reference/configuration.md.
type Config struct {
	Listen         string   `toml:"listen"`
	InsecureListen bool     `toml:"insecure_listen"` // allows Listen beyond loopback
	AllowedHosts   []string `toml:"allowed_hosts"`
	LogLevel       string   `toml:"log_level"`
	LowDiskMB      int      `toml:"low_disk_mb"` // zero: no warning

	DefaultAgent string   `toml:"default_agent"` // empty: the first real agent that is installed
	DefaultPlace string   `toml:"default_place"` // empty: the host
	Resume       string   `toml:"resume"`
	ParkAfter    Duration `toml:"park_after"`   // zero: never
	OrphanAfter  Duration `toml:"orphan_after"` // zero: never
	StartTimeout Duration `toml:"start_timeout"`
	MaxRunning   int      `toml:"max_running"` // zero: no limit

	WorkerTimeout Duration `toml:"worker_timeout"` // how long an outside agent may be silent

	DailyBudgetUSD float64          `toml:"daily_budget_usd"` // zero: no limit
	Prices         providers.Prices `toml:"prices"`           // by model

	Mirror        bool     `toml:"mirror"`
	MirrorExclude []string `toml:"mirror_exclude"` // folders, or patterns of them
	RetentionDays int      `toml:"retention_days"` // zero: for ever

	ForgePoll Duration         `toml:"forge_poll"` // the shortest pause between two readings of a pull request
	MaxFixes  int              `toml:"max_fixes"`  // of one pull request, before it is left to the user
	Forges    map[string]Forge `toml:"forges"`     // by host

	Notify Notify `toml:"notify"`

	Agents   map[string]Agent   `toml:"agents"`
	Places   map[string]Place   `toml:"places"`
	Projects map[string]Project `toml:"projects"` // by the main checkout's path
}

// Agent overrides a built-in agent or defines another.
type Agent struct {
	Protocol string            `toml:"protocol"`
	Command  []string          `toml:"command"`
	Env      map[string]string `toml:"env"`
}

// Project is the user's own settings for one.
type Project struct {
	Commands
	DefaultPlace string            `toml:"default_place"`
	Env          map[string]string `toml:"env"`
}

// Commands has the keys of a repository's .agentd.toml. Nil means not set, so
// that a user can turn a repository's command off with an empty string.
type Commands struct {
	Copy     []string `toml:"copy"`
	Setup    *string  `toml:"setup"`
	Teardown *string  `toml:"teardown"`
	Check    *string  `toml:"check"`
	Dev      *string  `toml:"dev"`
}

// Default returns the settings that hold without a file.
func Default() Config {
	return Config{
		Listen:        DefaultListen,
		LogLevel:      "info",
		LowDiskMB:     1024,
		Mirror:        true,
		Resume:        ResumeNative,
		ParkAfter:     Duration{30 * time.Minute},
		OrphanAfter:   Duration{time.Hour},
		StartTimeout:  Duration{time.Minute},
		WorkerTimeout: Duration{5 * time.Minute},
		ForgePoll:     Duration{15 * time.Second},
		MaxFixes:      3,
		Notify:        Notify{Format: FormatJSON, Timeout: Duration{10 * time.Second}},
	}
}

// Duration is a time.Duration written as a string, such as "30m". It is a
// struct so that a bare number is refused instead of read as nanoseconds.
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < 0 {
		return fmt.Errorf(`%q is not a length of time; write one like "90s", "30m" or "12h"`, text)
	}
	d.Duration = parsed
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }
