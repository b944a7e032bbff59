package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func (a *app) diffCommand() *cobra.Command {
	var stat bool
	var index int
	cmd := a.onSession(&cobra.Command{
		Use:   "diff SESSION [PATH...]",
		Short: "Show a branch's changes against its base, committed or not, or those of one turn",
		Long: "Show a branch's changes against its base, committed or not, or those of one turn. " +
			"Paths are as git takes them: they start at the current folder, or with :/ at the top, and may be patterns.",
		Example: `  agentd diff fix-login
  agentd diff fix-login --stat
  agentd diff fix-login --turn 12 auth/`,
		Args: cobra.MinimumNArgs(1),
	}, func(cmd *cobra.Command, s wire.Session, rest []string) error {
		var turn route.OptionalInt
		if cmd.Flag("turn").Changed {
			turn = route.Int(index)
		}
		specs, err := a.pathspecs(cmd.Context(), s, rest)
		if err != nil {
			return err
		}
		fetch := func(ctx context.Context, path string) (wire.Diff, error) {
			return client.Call(ctx, a.daemon, route.GetDiff, route.DiffQuery{ID: s.ID, Turn: turn, Path: path, Pathspec: specs, Summary: stat})
		}
		diff, err := fetch(cmd.Context(), "")
		if err != nil {
			return err
		}
		for i, file := range diff.Files {
			if file.Truncated {
				alone, err := fetch(cmd.Context(), file.Path)
				if err != nil {
					return err
				} else if len(alone.Files) == 1 {
					diff.Files[i] = alone.Files[0]
				}
			}
		}
		return a.print(diff, func() { a.printChanges(diff, stat, specs) })
	})
	cmd.Flags().IntVar(&index, "turn", 0, "show only the turn that began with message `INDEX`; agentd checkpoints lists them")
	cmd.Flags().BoolVar(&stat, "stat", false, "list the files, without their lines")
	return cmd
}

func (a *app) printChanges(diff wire.Diff, stat bool, paths []string) {
	var rows [][]any
	for _, file := range diff.Files {
		if stat {
			rows = append(rows, statRow(file))
		} else {
			a.printPatch(file)
		}
	}
	switch {
	case len(diff.Files) == 0 && len(paths) > 0:
		a.notes.Linef("No changes in %s.", strings.Join(paths, " "))
	case len(diff.Files) == 0:
		a.notes.Linef("No changes.")
	case stat:
		a.out.Table(nil, rows)
		a.out.Linef("%s, +%d -%d", plural(len(diff.Files), "file"), diff.Additions, diff.Deletions)
	}
	for _, omitted := range diff.Omitted {
		a.notes.Linef("Not compared: %s (%s)", omitted.Path, strings.ReplaceAll(omitted.Reason, "_", " "))
	}
}

func statRow(file wire.FileDiff) []any {
	name := file.Path
	if file.OldPath != "" {
		name = file.OldPath + " → " + name
	}
	if file.Binary {
		return []any{file.Status, dim("binary"), "", name}
	}
	return []any{file.Status, green(fmt.Sprint("+", file.Additions)), red(fmt.Sprint("-", file.Deletions)), name}
}

// printPatch writes what git apply takes, unless it writes to a terminal, which gets no control characters.
func (a *app) printPatch(file wire.FileDiff) {
	header := patchHeader(file)
	if file.Truncated {
		a.notes.Linef("The changes to %s are too large to show.", file.Path)
		return
	}
	if a.out.tty == nil {
		_, _ = io.WriteString(a.out, header+file.Patch) // kept in out.err
		return
	}
	a.out.Printf("%s", bold(header))
	for line := range strings.Lines(file.Patch) {
		style := map[byte]func(string) styled{'+': green, '-': red, '@': cyan}[line[0]]
		if line = strings.TrimSuffix(line, "\n"); style == nil {
			a.out.Linef("%s", line)
		} else {
			a.out.Linef("%s", style(line))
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
