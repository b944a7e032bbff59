// Command extras writes what the packages hold beside the binary: man pages, shell
// completions and the user unit. It is not part of agentd, which so links no roff writer.
//
//	go run ./scripts/extras DIR VERSION
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"agentd/daemon/cli"
	"agentd/daemon/system/systemd"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: extras DIR VERSION")
		os.Exit(2)
	}
	if err := write(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "extras:", err)
		os.Exit(1)
	}
}

func write(dir, version string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	unit, err := systemd.Unit("/usr/bin/agentd", nil)
	if err := errors.Join(err, os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	root := cli.Commands()
	return errors.Join(
		os.WriteFile(filepath.Join(dir, systemd.Name), []byte(unit), 0o644),
		root.GenBashCompletionFileV2(filepath.Join(completions, "agentd.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_agentd")),
		root.GenFishCompletionFile(filepath.Join(completions, "agentd.fish"), true),
		writeManPages(man, version),
	)
}

// writeManPages writes a page for each command, as git has. Their date is $SOURCE_DATE_EPOCH.
func writeManPages(dir, version string) error {
	root := cli.Commands()
	root.DisableAutoGenTag = true
	root.Long += "\n\nThe manual is in /usr/share/doc/agentd, or in docs/ beside the binary of a tarball."
	escapeMarkdown(root)
	return doc.GenManTree(root, &doc.GenManHeader{Source: "agentd " + version, Manual: "agentd manual"}, dir)
}

// escapeMarkdown keeps help as it is written, since cobra reads it as Markdown on the way to roff.
func escapeMarkdown(cmd *cobra.Command) {
	cmd.Long = strings.NewReplacer("*", `\*`, "<", `\<`).Replace(cmd.Long)
	for _, sub := range cmd.Commands() {
		escapeMarkdown(sub)
	}
}
