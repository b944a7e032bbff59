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
)

// choice is a flag that takes one of a few words.
type choice struct {
	value *string
	words []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return "string" }

func (c choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.words, ", "))
	}
	*c.value = word
	return nil
}

// ChoiceFlag adds a flag that refuses, lists and completes its words.
func ChoiceFlag(cmd *cobra.Command, value *string, name, usage string, words ...string) {
	cmd.Flags().Var(choice{value, words}, name, usage+": "+strings.Join(words, ", "))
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
func VerboseFlag(cmd *cobra.Command, verbose *bool) {
	cmd.Flags().BoolVarP(verbose, "verbose", "v", false, "show all of each tool's output")
}

// AgentChoices are what both run and session set can choose.
type AgentChoices struct{ Agent, Model, Effort, Mode string }

// SettingFlags adds --agent, --model, --effort and --mode.
func (a *App) SettingFlags(cmd *cobra.Command, s *AgentChoices) {
	a.AgentFlag(cmd, &s.Agent)
	cmd.Flags().StringVar(&s.Model, "model", "", "use this `MODEL`")
	cmd.Flags().StringVar(&s.Effort, "effort", "", "reason at this `LEVEL`, such as low or high")
	ChoiceFlag(cmd, &s.Mode, "mode", "the `MODE` of what it may do unasked", "plan", "ask", "edit", "full")
	CompleteFlag(cmd, "model", func(ctx context.Context) (ids []string) {
		all, _ := client.List(ctx, a.Daemon, route.ListAgents, route.None{}) // no daemon, no offers
		for _, agent := range all {
			if agent.Name == s.Agent || s.Agent == "" && agent.Default {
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

// OrZero is the reverse of Given.
func OrZero[T any](given *T) (value T) {
	if given != nil {
		value = *given
	}
	return value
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
