package config

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"net"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"agentd/daemon/system/process"
	"agentd/daemon/wire/problem"
	"agentd/lazy"
)

// fault is a value that has the right type but can never work.
type fault struct {
	key []string
	err error
}

type faults []fault

// unless records a fault of the dotted key unless ok.
func (f *faults) unless(ok bool, key []string, format string, args ...any) {
	if !ok {
		*f = append(*f, fault{key, fmt.Errorf(format, args...)})
	}
}

func key(parts ...string) []string { return parts }

var (
	hostName  = lazy.Regexp(`^[A-Za-z0-9._:-]+$`)
	agentName = lazy.Regexp(`^[\pL\pN][\pL\pN._-]*$`)
)

func (c *Config) check() faults {
	var f faults
	_, err := listenHost(c.Listen)
	f.unless(err == nil, key("listen"), "%v", err)
	for _, host := range c.AllowedHosts {
		parsed, err := url.Parse("//" + host)
		f.unless(err == nil && parsed.Host == host && hostName().MatchString(parsed.Hostname()), key("allowed_hosts"),
			`%q is not a host; write a name with an optional port and no scheme, path or wildcard, like "box.example.ts.net"`, host)
	}
	f.unless(slices.Contains([]string{"debug", "info", "warn", "error"}, c.LogLevel), key("log_level"),
		`%q is not a level; use "debug", "info", "warn" or "error"`, c.LogLevel)
	f.unless(c.Resume == ResumeNative || c.Resume == ResumeReplay, key("resume"), "%q is not a way to resume; use %q or %q", c.Resume, ResumeNative, ResumeReplay)
	f.unless(c.LowDiskMB >= 0, key("low_disk_mb"), "it cannot be negative; 0 turns the warning off")
	f.unless(c.MaxRunning >= 0, key("max_running"), "it cannot be negative; 0 means no limit")
	const century = 36500
	f.unless(c.RetentionDays >= 0 && c.RetentionDays <= century, key("retention_days"), "give a number of days up to %d; 0 keeps conversations for ever", century)
	for _, folder := range c.MirrorExclude {
		f.unless((filepath.IsAbs(folder) || strings.HasPrefix(folder, "~/")) && doublestar.ValidatePattern(folder), key("mirror_exclude"),
			`%q is not a folder or a pattern of folders; start it with / or ~/, like "~/clients/*"`, folder)
	}
	f.unless(c.StartTimeout.Duration > 0, key("start_timeout"), `no agent starts in no time; try "1m"`)
	f.unless(c.WorkerTimeout.Duration > 0, key("worker_timeout"), `every outside agent would be gone at once; try "5m"`)
	f.unless(c.DailyBudgetUSD >= 0 && !math.IsInf(c.DailyBudgetUSD, 0), key("daily_budget_usd"), "give an amount of US dollars; 0 means no limit")
	for _, model := range slices.Sorted(maps.Keys(c.Prices)) {
		f.unless(c.Prices[model].Valid(), key("prices", model), "a price is US dollars for a million tokens, and cannot be negative")
	}
	f.unless(c.ForgePoll.Duration >= 100*time.Millisecond && c.ForgePoll.Duration <= time.Hour, key("forge_poll"), `give a time from "100ms" to "1h", like "15s"`)
	f.unless(c.MaxFixes >= 0 && c.MaxFixes <= 100, key("max_fixes"), "give a number from 0 to 100")
	f.checkForges(c.Forges)
	f.checkNotify(c.Notify)
	f.checkPlaces(c)
	for _, name := range slices.Sorted(maps.Keys(c.Agents)) {
		f.unless(agentName().MatchString(name), key("agents", name), "an agent's name is letters, digits, dots, dashes and underscores")
		f.checkCommand(key("agents", name, "command"), c.Agents[name].Command)
		f.checkEnv(key("agents", name, "env"), c.Agents[name].Env)
	}
	for _, path := range slices.Sorted(maps.Keys(c.Projects)) {
		f.unless(filepath.IsAbs(ExpandHome(path)), key("projects", path), `name a project by its absolute path, like [projects."/home/dev/shop"]`)
		f.checkEnv(key("projects", path, "env"), c.Projects[path].Env)
	}
	return f
}

func (f *faults) checkEnv(table []string, env map[string]string) {
	for _, variable := range slices.Sorted(maps.Keys(env)) {
		at := append(slices.Clip(table), variable)
		f.unless(!process.Local(variable), at, "it belongs to one checkout or one command, and would mislead the others; remove it")
		f.unless(variableName().MatchString(variable), at, "a variable's name is letters, digits and underscores")
		f.unless(!strings.Contains(env[variable], "\x00"), at, "a value cannot hold a zero byte")
	}
}

func (f *faults) checkCommand(at, command []string) {
	f.unless(command == nil || len(command) > 0 && command[0] != "", at, `it names no program; write ["program", "argument"]`)
	f.unless(!strings.Contains(strings.Join(command, ""), "\x00"), at, "a command cannot hold a zero byte")
}

// CheckListen refuses an address that is malformed, or is beyond loopback without insecure.
func CheckListen(address string, insecure bool) error {
	host, err := listenHost(address)
	if err != nil {
		return problem.InvalidListen.New("%v", err)
	}
	if ip, _ := netip.ParseAddr(host); !insecure && host != "localhost" && !ip.IsLoopback() {
		return problem.InsecureListen.New("%s is beyond loopback, where the token and every conversation would travel without TLS; "+
			"use `agentd --host` or a TLS proxy, or pass --insecure-listen (insecure_listen = true in config.toml) if you trust the network", address)
	}
	return nil
}

func listenHost(address string) (string, error) {
	host, port, splitErr := net.SplitHostPort(address)
	_, portErr := strconv.ParseUint(port, 10, 16)
	if errors.Join(splitErr, portErr) != nil || (host != "" && !hostName().MatchString(host)) {
		return "", fmt.Errorf("%q is not an address; write HOST:PORT with a port up to 65535, like %q", address, DefaultListen)
	}
	return host, nil
}
