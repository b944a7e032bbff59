package bridge

import (
	"context"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/daemon/cli/client"
)

const (
	// sessionProtocol has sessions, and the end of one tells that the daemon has gone.
	sessionProtocol = "2025-11-25"
	forever         = 100 * 365 * 24 * time.Hour
)

func (b *bridge) Subscribe(ctx context.Context, req *sdk.SubscribeRequest) error {
	uri := req.Params.URI
	daemon, err := b.subscribe(ctx, uri, patience)
	if err != nil {
		return err
	}
	wanted, cancel := context.WithCancel(b.life)
	b.replace(uri, cancel)
	go b.renew(wanted, uri, daemon)
	return nil
}

func (b *bridge) Unsubscribe(_ context.Context, req *sdk.UnsubscribeRequest) error {
	b.replace(req.Params.URI, nil)
	return nil
}

// replace ends the subscription to a URI, and keeps the means to end the next one.
func (b *bridge) replace(uri string, next context.CancelFunc) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if cancel := b.subscriptions[uri]; cancel != nil {
		cancel()
	}
	b.subscriptions[uri] = next
}

func (b *bridge) subscribe(ctx context.Context, uri string, wait time.Duration) (*sdk.ClientSession, error) {
	return client.Retry(ctx, wait, func() (*sdk.ClientSession, error) {
		daemon, err := b.connect(ctx, "", sessionProtocol, &sdk.ClientOptions{
			ResourceUpdatedHandler: func(context.Context, *sdk.ResourceUpdatedNotificationRequest) { b.announce(uri) },
		})
		if err != nil {
			return nil, err
		}
		if err := daemon.Subscribe(ctx, &sdk.SubscribeParams{URI: uri}); err != nil {
			daemon.Close()
			return nil, classify(err)
		}
		return daemon, nil
	})
}

// renew subscribes with each new daemon, until ctx ends or one refuses.
func (b *bridge) renew(ctx context.Context, uri string, daemon *sdk.ClientSession) {
	for {
		current := daemon
		stop := context.AfterFunc(ctx, func() { current.Close() })
		_ = current.Wait() // however it ended
		stop()
		var err error
		if daemon, err = b.subscribe(ctx, uri, forever); err != nil {
			return
		}
		b.announce(uri) // it may have changed in between
	}
}

func (b *bridge) announce(uri string) {
	_ = b.server.ResourceUpdated(b.life, &sdk.ResourceUpdatedNotificationParams{URI: uri}) // never fails
}
