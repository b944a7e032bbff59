package cli

import (
	"strings"
	"testing"
)

func TestArgumentsFollowTheUsageLine(t *testing.T) {
	for line, want := range map[string]string{
		"ls":                    "",
		"ls x":                  `"x" is one argument too many`,
		"rewind":                "SESSION is missing",
		"rewind s":              "",
		"rewind s 1":            "",
		"rewind s 1 2":          `"2" is one argument too many`,
		"wait":                  "SESSION is missing",
		"wait a b c":            "",
		"diff s a b":            "",
		"comment s f":           "TEXT is missing",
		"send s":                "TEXT is missing",
		"send s several words":  "",
		"note resolve n1 a b c": "",
	} {
		cmd, args, err := Commands().Find(strings.Fields(line))
		if err != nil {
			t.Fatal(err)
		}
		if err = cmd.ValidateArgs(args); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("agentd %s: %v, want %q", line, err, want)
		}
	}
}

func TestImportWantsIssuesOrALabel(t *testing.T) {
	for _, line := range []string{"task import", "task import 12 --label agent"} {
		root := Commands()
		root.SetArgs(strings.Fields(line))
		if err := root.Execute(); err == nil || err.Error() != "give either issues or --label" {
			t.Errorf("agentd %s: %v", line, err)
		}
	}
}
