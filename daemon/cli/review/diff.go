package review

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func diffCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff SESSION [PATH...]",
		Short: "Show a branch's changes against its base, committed or not, or those of one turn",
		Long: "Show a branch's changes against its base, committed or not, or those of one turn. " +
			"Paths are as git takes them: they start at the current folder, or with :/ at the top, and may be patterns.",
		Example: `  agentd diff fix-login
  agentd diff fix-login --stat
  agentd diff fix-login --turn 12 auth/`,
	}
	index := cmd.Flags().Int("turn", 0, "show only the turn that began with message `INDEX`; agentd checkpoints lists them")
	stat := cmd.Flags().Bool("stat", false, "list the files, without their lines")
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, rest []string) error {
		var turn route.OptionalInt
		if cmd.Flag("turn").Changed {
			turn = route.Int(*index)
		}
		specs, err := pathspecs(ctx, a, s, rest)
		if err != nil {
			return err
		}
		fetch := func(path string) (wire.Diff, error) {
			return client.Call(ctx, a.Daemon, route.GetDiff, route.DiffQuery{ID: s.ID, Turn: turn, Path: path, Pathspec: specs, Summary: *stat})
		}
		diff, err := fetch("")
		if err != nil {
			return err
		}
		for i, file := range diff.Files {
			if file.Truncated {
				alone, err := fetch(file.Path)
				if err != nil {
					return err
				} else if len(alone.Files) == 1 {
					diff.Files[i] = alone.Files[0]
				}
			}
		}
		return a.Print(diff, func() { printChanges(a, diff, *stat, specs) })
	})
}

func printChanges(a *app.App, diff wire.Diff, stat bool, paths []string) {
	var rows [][]any
	for _, file := range diff.Files {
		if stat {
			rows = append(rows, statRow(file))
		} else {
			printPatch(a, file)
		}
	}
	switch {
	case len(diff.Files) == 0 && len(paths) > 0:
		a.Notes.Linef("No changes in %s.", strings.Join(paths, " "))
	case len(diff.Files) == 0:
		a.Notes.Linef("No changes.")
	case stat:
		a.Out.Table(nil, rows)
		a.Out.Linef("%s, +%d -%d", render.Plural(len(diff.Files), "file"), diff.Additions, diff.Deletions)
	}
	for _, omitted := range diff.Omitted {
		a.Notes.Linef("Not compared: %s (%s)", omitted.Path, strings.ReplaceAll(omitted.Reason, "_", " "))
	}
}

func statRow(file wire.FileDiff) []any {
	name := file.Path
	if file.OldPath != "" {
		name = file.OldPath + " → " + name
	}
	if file.Binary {
		return []any{file.Status, render.Dim("binary"), "", name}
	}
	return []any{file.Status, render.Green(fmt.Sprint("+", file.Additions)), render.Red(fmt.Sprint("-", file.Deletions)), name}
}

// printPatch writes what git apply takes, unless it writes to a terminal, which gets no control characters.
func printPatch(a *app.App, file wire.FileDiff) {
	header := patchHeader(file)
	if file.Truncated {
		a.Notes.Linef("The changes to %s are too large to show.", file.Path)
		return
	}
	if a.Out.TTY == nil {
		_, _ = io.WriteString(a.Out, header+file.Patch) // kept in out.err
		return
	}
	a.Out.Printf("%s", render.Bold(header))
	for line := range strings.Lines(file.Patch) {
		style := map[byte]func(string) render.Styled{'+': render.Green, '-': render.Red, '@': render.Cyan}[line[0]]
		line = strings.TrimSuffix(line, "\n")
		if style == nil {
			a.Out.Linef("%s", line)
		} else {
			a.Out.Linef("%s", style(line))
		}
	}
}

func patchHeader(file wire.FileDiff) string {
	from, to := patchName("a/"+cmp.Or(file.OldPath, file.Path)), patchName("b/"+file.Path)
	header := fmt.Sprintf("diff --git %s %s\n", from, to)
	switch {
	case file.OldMode == "":
		header, from = header+"new file mode "+file.NewMode+"\n", "/dev/null"
	case file.NewMode == "":
		header, to = header+"deleted file mode "+file.OldMode+"\n", "/dev/null"
	case file.OldMode != file.NewMode:
		header += fmt.Sprintf("old mode %s\nnew mode %s\n", file.OldMode, file.NewMode)
	}
	if file.OldPath != "" {
		header += fmt.Sprintf("rename from %s\nrename to %s\n", patchName(file.OldPath), patchName(file.Path))
	}
	if file.Binary {
		return header + fmt.Sprintf("Binary files %s and %s differ\n", from, to)
	} else if file.Patch != "" {
		return header + fmt.Sprintf("--- %s\n+++ %s\n", from, to)
	}
	return header
}

// patchName quotes a name that could be mistaken for more than one.
func patchName(name string) string {
	if strings.ContainsAny(name, "\t\n\r\"\\") {
		return strconv.Quote(name)
	}
	return name
}
