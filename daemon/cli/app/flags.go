package app

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire/quote"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value *T
	words []string
}

func (c choice[T]) String() string { return string(*c.value) }
func (c choice[T]) Type() string   { return "string" }

func (c choice[T]) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.words, ", "))
	}
	*c.value = T(word)
	return nil
}

// ChoiceFlag adds a flag that refuses, lists and completes its words.
func ChoiceFlag[T ~string](cmd *cobra.Command, value *T, name, usage string, words ...string) {
	cmd.Flags().Var(choice[T]{value, words}, name, usage+": "+strings.Join(words, ", "))
	CompleteFlag(cmd, name, func(context.Context) []string { return words })
}

// CompleteFlag gives a shell the words that a flag takes.
func CompleteFlag(cmd *cobra.Command, name string, words func(context.Context) []string) {
	// This fails only for a flag that is not there.
	_ = cmd.RegisterFlagCompletionFunc(name, func(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		return words(ctx), cobra.ShellCompDirectiveNoFileComp
	})
}

// VerboseFlag adds --verbose.
func VerboseFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().BoolP("verbose", "v", false, "show all of each tool's output")
}

// SettingFlags adds --agent, --model, --effort and --mode.
func (a *App) SettingFlags(cmd *cobra.Command, name, model, effort *string, mode *providers.Mode) {
	a.AgentFlag(cmd, name)
	cmd.Flags().StringVar(model, "model", "", "use this `MODEL`")
	cmd.Flags().StringVar(effort, "effort", "", "reason at this `LEVEL`, such as low or high")
	ChoiceFlag(cmd, mode, "mode", "the `MODE` of what it may do unasked", "plan", "ask", "edit", "full")
	CompleteFlag(cmd, "model", func(ctx context.Context) (ids []string) {
		all, _ := client.List(ctx, a.Daemon, route.ListAgents, route.None{}) // no daemon, no offers
		for _, agent := range all {
			if agent.Name == *name || *name == "" && agent.Default {
				for _, model := range agent.Models {
					ids = append(ids, quote.Line(model.ID))
				}
			}
		}
		return ids
	})
}

// AgentFlag adds --agent.
func (a *App) AgentFlag(cmd *cobra.Command, agent *string) {
	cmd.Flags().StringVar(agent, "agent", "", "use the agent of this `NAME`")
	CompleteFlag(cmd, "agent", a.CompleteAgent)
}

// CompleteAgent offers the agents that are installed.
func (a *App) CompleteAgent(ctx context.Context) (names []string) {
	all, _ := client.List(ctx, a.Daemon, route.ListAgents, route.None{}) // no daemon, no offers
	for _, agent := range all {
		if agent.Found {
			names = append(names, agent.Name)
		}
	}
	return names
}

// CompleteBranch offers the branches of this repository that have a session.
func (a *App) CompleteBranch(ctx context.Context) (branches []string) {
	if here, _ := a.KnownProject(ctx); here.ID != "" { // no daemon, no offers
		recent, _ := client.List(ctx, a.Daemon, route.ListSessions, route.SessionQuery{ProjectID: here.ID, Limit: MaxSessionsPage})
		for _, s := range recent {
			branches = append(branches, quote.Line(s.Branch))
		}
	}
	slices.Sort(branches)
	return slices.Compact(branches)
}

// Given returns value if its flag is on the command line, and otherwise nil.
func Given[T any](cmd *cobra.Command, flag string, value T) *T {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	return &value
}

// OptionalIndex reads an INDEX argument, or returns nil if there is none.
func OptionalIndex(args []string) (*int, error) {
	if len(args) == 0 {
		return nil, nil
	}
	index, err := strconv.Atoi(args[0])
	if err != nil || index < 0 {
		return nil, Usagef("INDEX is a number that `agentd checkpoints` lists, not %q", args[0])
	}
	return &index, nil
}
