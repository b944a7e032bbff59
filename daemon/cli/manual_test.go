package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentd/daemon/e2e/manual"
)

func TestManual(t *testing.T) {
	manual.Check(t, "cli", "the commands", reference(Commands()))
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range leaves(Commands()) {
		if cmd.Parent().Name() != "completion" && !strings.Contains(cmd.Example, "agentd ") {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
	}
}

// leaves lists the commands under cmd that do something, in the order of the help.
func leaves(cmd *cobra.Command) (found []*cobra.Command) {
	if !cmd.HasSubCommands() || cmd.HasParent() && cmd.Example != "" {
		found = append(found, cmd)
	}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			found = append(found, leaves(sub)...)
		}
	}
	return found
}

func reference(root *cobra.Command) string {
	var page strings.Builder
	page.WriteString("\n## Flags of every command\n" + flagTable(root.PersistentFlags()))
	for _, group := range root.Groups() {
		heading := "\n## " + group.ID + "\n"
		for _, top := range root.Commands() {
			if top.GroupID != group.ID || top.Hidden {
				continue
			}
			page.WriteString(heading)
			heading = ""
			if top.HasSubCommands() && top.Long != "" && top.Example == "" {
				fmt.Fprintf(&page, "\n### %s\n\n%s\n", top.CommandPath(), top.Long)
			}
			for _, cmd := range leaves(top) {
				page.WriteString(describeCommand(cmd))
			}
		}
	}
	return page.String()
}

func describeCommand(cmd *cobra.Command) string {
	about := cmd.Long
	if about == "" {
		about = cmd.Short + "."
	}
	examples := strings.TrimPrefix(strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"), "\n")
	return fmt.Sprintf("\n### %s\n\n`%s %s`\n\n%s\n%s\n```sh\n%s\n```\n",
		cmd.CommandPath(), cmd.Parent().CommandPath(), cmd.Use, about, flagTable(cmd.NonInheritedFlags()), examples)
}

func flagTable(flags *pflag.FlagSet) string {
	var rows strings.Builder
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		switch f.DefValue {
		case "", "false", "0", "0s", "[]":
		default:
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(&rows, "| `%s` | %s |\n", name, strings.ReplaceAll(usage, "|", `\|`))
	})
	if rows.Len() == 0 {
		return ""
	}
	return "\n| Flag | Meaning |\n|---|---|\n" + rows.String()
}
