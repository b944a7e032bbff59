package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// asSaved returns text as various editors save it.
func asSaved(text string) []string {
	return []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), strings.TrimSpace(text)}
}

func TestLoad(t *testing.T) {
	want := Default()
	if got, err := Load(filepath.Join(t.TempDir(), "missing")); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("without a file: %+v, %v", got, err)
	}
	want.ParkAfter, want.OrphanAfter, want.MaxRunning = Duration{90 * time.Second}, Duration{}, 4
	want.Agents = map[string]Agent{"work": {Protocol: "claude", Command: []string{"claude"}, Env: map[string]string{"DIR": "/home/zoë"}}}
	want.Projects = map[string]Project{"/home/dev/my.shop": {Commands: Commands{Setup: new("")}}}
	for _, text := range asSaved(`# mine
park_after = "1m30s" # idle
orphan_after = 0
max_running = 4
[agents.work]
protocol = "claude"
command = ["claude"]
env = { DIR = "/home/zoë" }
[projects."/home/dev/my.shop"]
setup = ""
`) {
		if got, err := Load(write(t, text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%.30q gives %+v, %v", text, got, err)
		}
	}
}

func TestLoadGivesTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		`lisen = "x"`:                                          "line 2: unknown key lisen; docs/reference/configuration.md lists",
		"[agents.work]\ncomand = []":                           "line 3: unknown key agents.work.comand",
		"[agents.work]\npark_after = '1m'":                     "line 3: unknown key agents.work.park_after",
		`agents.work = { protokol = "x" }`:                     "line 2: unknown key protokol",
		"[agent.work]":                                         "line 2: unknown key agent.work;",
		"[[agents]]":                                           "line 2: cannot store an array table",
		"[agents.work]\ncommand = 'claude'":                    "line 3: expected a list",
		"[agents.work]\ncommand = []":                          "line 2: agents.work.command: it names no program",
		"[agents.work.env]\nA = '1'\nB = 2":                    "line 4: expected text in quotes",
		"[agents.work.env]\n'A=B' = '1'":                       `line 2: agents.work.env."A=B": a variable's name`,
		`[agents."a b"]`:                                       "line 2: agents.\"a b\": an agent's name",
		"[projects.'/a'.env]\nGIT_DIR = ''":                    `line 2: projects."/a".env.GIT_DIR: it belongs to one checkout`,
		"[projects.shop]":                                      "line 2: projects.shop: name a project by its absolute path",
		`park_after = 30`:                                      `"30" is not a length of time`,
		`park_after = "-1m"`:                                   `line 2: "-1m" is not a length of time`,
		`start_timeout = "0s"`:                                 "line 2: start_timeout:",
		`max_running = "4"`:                                    "line 2: expected a whole number",
		`max_running = -1`:                                     "line 2: max_running: it cannot be negative",
		`listen = 7433`:                                        "line 2: expected text in quotes",
		`listen = "localhost:70000"`:                           "line 2: listen: \"localhost:70000\" is not an address",
		`resume = "Replay"`:                                    `line 2: resume: "Replay" is not a way to resume`,
		`log_level = "loud"`:                                   "line 2: log_level:",
		`allowed_hosts = ["https://box.net"]`:                  `line 2: allowed_hosts: "https://box.net" is not a host`,
		`allowed_hosts = ["*.box.net"]`:                        "line 2: allowed_hosts:",
		`allowed_hosts = [1]`:                                  "line 2: expected text",
		"max_running = 1\nmax_running = 2":                     "line 3: key max_running is already defined",
		`listen = "127.0.0.1:1`:                                "basic string",
		"max_running =\u00a04":                                 `line 2: not valid TOML: it has a curly quote or an unusual space`,
		"resume = “replay”":                                    `line 2: not valid TOML: it has a curly quote`,
		"# caf\xe9":                                            "line 2: invalid UTF-8",
		"daily_budget_usd = nan":                               "line 2: daily_budget_usd:",
		"[prices.m]\ninput = nan":                              "line 2: prices.m:",
		"places.b = {kind = 'ssh', host = '-oProxyCommand=x'}": "give it host",
		"places.c = {kind = 'kubernetes'}":                     "give it image",
		"places.c = {kind = 'kubernetes', image = 'i', storage = '9'}": "write a size",
		"places.b = {kind = 'ssh', host = 'b', storage = '9Gi'}":       "only for kind",
		"agents = 1": "line 2: expected a table",
	} {
		for _, text := range asSaved("# mine\n" + text + "\n") {
			if _, err := Load(write(t, text)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q gives %v; want %s", text, err, want)
			}
		}
	}
}

func TestLoadEnv(t *testing.T) {
	want := []string{"A=1", "B=two words", "C=$HOME # kept", `D=say "hi" \n`, "E=a#b=c", "F=", "export=x", "G=spaced"}
	for _, text := range asSaved(`# keys

A=1
export B="two words" # why
  C='$HOME # kept'
D="say \"hi\" \n"
E=a#b=c # why
F=
export=x
G = spaced
`) {
		if got, err := LoadEnv(write(t, text)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%.20q gives %q, %v", text, got, err)
		}
	}
	for _, line := range []string{"secret", "1A=secret", "A B=secret", "A: secret", `A="secret`, `A="secret" more`, "A=“secret”", "A=secret\x00"} {
		if _, err := LoadEnv(write(t, "OK=1\n"+line)); err == nil || !strings.Contains(err.Error(), "line 2") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives %v; want its line, and not its text", line, err)
		}
	}
}

func TestCheckListen(t *testing.T) {
	for address, loopback := range map[string]bool{
		"127.0.0.1:0": true, "127.0.0.2:7433": true, "[::1]:7433": true, "localhost:7433": true,
		":7433": false, "0.0.0.0:7433": false, "[::]:7433": false, "192.0.2.1:7433": false, "box.example:7433": false,
	} {
		if err := CheckListen(address, false); (err == nil) != loopback {
			t.Errorf("%s without the flag: %v", address, err)
		}
		if err := CheckListen(address, true); err != nil {
			t.Errorf("%s with the flag: %v", address, err)
		}
	}
}

func TestLocate(t *testing.T) {
	t.Setenv("HOME", "/home/dev")
	for _, tt := range []struct{ home, data, settings, database, configFile string }{
		{"", "", "", "/home/dev/.local/share/agentd/agentd.db", "/home/dev/.config/agentd/config.toml"},
		{"", "/data", "relative", "/data/agentd/agentd.db", "/home/dev/.config/agentd/config.toml"},
		{"/one/", "/data", "/settings", "/one/agentd.db", "/one/config.toml"},
	} {
		t.Setenv("AGENTD_HOME", tt.home)
		t.Setenv("XDG_DATA_HOME", tt.data)
		t.Setenv("XDG_CONFIG_HOME", tt.settings)
		if paths, err := Locate(); err != nil || paths.Database != tt.database || paths.ConfigFile != tt.configFile {
			t.Errorf("%+v gives %+v, %v", tt, paths, err)
		}
	}
}
