package config

import (
	"os"
	"path/filepath"
	"strings"
	"time"
	_ "time/tzdata" // a browser names its zone, which a bare server may not have

	"agentd/daemon/wire/problem"
	"agentd/lazy"
)

// zoneRule is the start of a zone as POSIX spells it out, such as CET-1CEST,M3.5.0,M10.5.0/3.
var zoneRule = lazy.Regexp(`^([A-Za-z]{3,}|<[\w+-]+>)[+-]?\d[!-~]*$`)

// Zone reads an IANA name, an offset such as +05:30, or a POSIX rule. Empty means this process's own.
func Zone(name string) (*time.Location, error) {
	if name == "" {
		return time.Local, nil
	}
	if offset, err := time.Parse("-07:00", name); err == nil {
		_, seconds := offset.Zone() // its Location would be the local one, if that has this offset too
		return time.FixedZone(name, seconds), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil && zoneRule().MatchString(name) {
		// Go reads a rule only as the last line of a zone file. This one has a single type of time, and no transitions.
		block := "TZif2" + strings.Repeat("\x00", 31) + "\x00\x00\x00\x01\x00\x00\x00\x01" + strings.Repeat("\x00", 7)
		zone, err = time.LoadLocationFromTZData(name, []byte(block+block+"\n"+name+"\n"))
	}
	if err != nil {
		return nil, problem.InvalidZone.New("%.80q is not a time zone; give a name such as Europe/Lisbon, or an offset such as -08:00", name)
	}
	return zone, nil
}

// LocalZone names the zone that date(1) uses here, in a form that Zone reads on any machine.
func LocalZone() string {
	name, set := os.LookupEnv("TZ")
	if !set {
		name = "/etc/localtime"
	}
	if name = strings.TrimPrefix(name, ":"); filepath.IsAbs(name) {
		name = zoneIn(name)
	}
	if _, err := Zone(name); err != nil || name == "" {
		return time.Now().Format("-07:00")
	}
	return name
}

// zoneIn returns the name of a zone file, or for a copy the rule that it ends with.
func zoneIn(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	if _, name, known := strings.Cut(target, "/zoneinfo/"); known {
		return strings.TrimPrefix(name, "posix/")
	}
	data, _ := os.ReadFile(path) // without it, the offset will do
	text := strings.TrimSuffix(string(data), "\n")
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// UseLocalRule makes time.Local follow a POSIX rule in TZ, which Go takes for UTC. Call it before anything reads the time.
func UseLocalRule() {
	if rule := os.Getenv("TZ"); rule != "" && zoneRule().MatchString(rule) {
		if zone, err := Zone(rule); err == nil {
			time.Local = zone
		}
	}
}
