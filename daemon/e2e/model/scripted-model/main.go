// Command scripted-model serves the scripted model until it is interrupted.
//
//	go run ./daemon/e2e/model/scripted-model -home /tmp/scratch
//
// It prints one line of JSON, {"url": "...", "env": {...}}. An agent CLI that is started with
// that scratch folder as its HOME, and with those variables, talks to this server alone.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"agentd/daemon/e2e/model"
)

func main() {
	port := flag.Int("port", 0, "the loopback port; 0 picks a free one")
	home := flag.String("home", "", "a scratch `folder` to write the agents' configuration to")
	flag.Parse()
	if err := serve(*port, *home); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func serve(port int, home string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server, err := model.Start(port)
	if err != nil {
		return err
	}
	defer server.Close()

	env := map[string]string{}
	if home != "" {
		variables, err := server.Configure(home)
		if err != nil {
			return err
		}
		for _, variable := range variables {
			key, value, _ := strings.Cut(variable, "=")
			env[key] = value
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(map[string]any{"url": server.URL, "env": env}); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}
