package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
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

// choiceFlag adds a flag that refuses, lists and completes its words.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, words ...string) {
	cmd.Flags().Var(choice{value, words}, name, usage+": "+strings.Join(words, ", "))
	completeFlag(cmd, name, func(context.Context) []string { return words })
}

func completeFlag(cmd *cobra.Command, name string, words func(context.Context) []string) {
	// This fails only for a flag that is not there.
	_ = cmd.RegisterFlagCompletionFunc(name, func(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		return words(ctx), cobra.ShellCompDirectiveNoFileComp
	})
}

func verboseFlag(cmd *cobra.Command, verbose *bool) {
	cmd.Flags().BoolVarP(verbose, "verbose", "v", false, "show all of each tool's output")
}

// agentChoices are what both run and session set can choose.
type agentChoices struct{ Agent, Model, Effort, Mode string }

func (a *app) settingFlags(cmd *cobra.Command, s *agentChoices) {
	a.agentFlag(cmd, &s.Agent)
	cmd.Flags().StringVar(&s.Model, "model", "", "use this `MODEL`")
	cmd.Flags().StringVar(&s.Effort, "effort", "", "reason at this `LEVEL`, such as low or high")
	choiceFlag(cmd, &s.Mode, "mode", "the `MODE` of what it may do unasked", "plan", "ask", "edit", "full")
	completeFlag(cmd, "model", func(ctx context.Context) (ids []string) {
		all, _ := client.List(ctx, a.daemon, route.ListAgents, route.None{}) // no daemon, no offers
		for _, agent := range all {
			if agent.Name == s.Agent || s.Agent == "" && agent.Default {
				for _, model := range agent.Models {
					ids = append(ids, oneLine(model.ID))
				}
			}
		}
		return ids
	})
}

func (a *app) agentFlag(cmd *cobra.Command, agent *string) {
	cmd.Flags().StringVar(agent, "agent", "", "use the agent of this `NAME`")
	completeFlag(cmd, "agent", a.completeAgent)
}

func (a *app) completeAgent(ctx context.Context) (names []string) {
	all, _ := client.List(ctx, a.daemon, route.ListAgents, route.None{}) // no daemon, no offers
	for _, agent := range all {
		if agent.Found {
			names = append(names, agent.Name)
		}
	}
	return names
}

// completeBranch offers the branches of this repository that have a session.
func (a *app) completeBranch(ctx context.Context) (branches []string) {
	if here, _ := a.knownProject(ctx); here.ID != "" { // no daemon, no offers
		recent, _ := client.List(ctx, a.daemon, route.ListSessions, route.SessionQuery{ProjectID: here.ID, Limit: maxSessionsPage})
		for _, s := range recent {
			branches = append(branches, oneLine(s.Branch))
		}
	}
	slices.Sort(branches)
	return slices.Compact(branches)
}
