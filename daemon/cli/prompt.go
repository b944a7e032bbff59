package cli

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

// restartPatience is how long a request that is safe to repeat waits for a daemon that went away.
const restartPatience = 30 * time.Second

// readMessage builds a message from the command line's words, or from stdin if they are "-".
// It checks the daemon's limits, so that a prompt is refused before a worktree is made for it.
func (a *app) readMessage(words, imagePaths []string) (message wire.Prompt, err error) {
	if message.Content, err = a.readText(words); err != nil {
		return message, err
	}
	if strings.TrimSpace(message.Content) == "" && len(imagePaths) == 0 {
		return message, usagef("the message is empty")
	}
	room := wire.MaxImageBytes
	for _, path := range imagePaths {
		data, err := a.readFile(path, room)
		if err != nil {
			return message, fmt.Errorf("cannot read the image: %w", err)
		}
		if room -= len(data); room < 0 {
			return message, fmt.Errorf("%s takes the images over the limit of 20 MiB a message; send fewer or smaller ones", path)
		}
		mediaType := http.DetectContentType(data)
		if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mediaType) {
			return message, fmt.Errorf("%s is not a PNG, JPEG, GIF or WebP image", path)
		}
		message.Images = append(message.Images, providers.Image{MediaType: mediaType, Data: base64.StdEncoding.EncodeToString(data)})
	}
	return message, nil
}

func (a *app) readText(words []string) (string, error) {
	if text := strings.Join(words, " "); text != "-" {
		return checkText([]byte(text), nil)
	}
	return checkText(a.readFile("-", wire.MaxTextBytes))
}

func checkText(text []byte, err error) (string, error) {
	switch {
	case err != nil:
		return "", err
	case len(text) > wire.MaxTextBytes:
		return "", errors.New("the text is over the limit of 1 MiB; put it in a file, and ask the agent to read that")
	case !utf8.Valid(text):
		return "", errors.New("the text is not UTF-8; convert it, or put it in a file and ask the agent to read that")
	}
	return string(text), nil
}

// readFile reads a file, or stdin for "-", and stops one byte past limit.
func (a *app) readFile(path string, limit int) ([]byte, error) {
	if path == "-" {
		return io.ReadAll(io.LimitReader(a.stdin, int64(limit)+1))
	}
	file, err := os.Open(a.local(path))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(limit)+1))
}

// sendMessage sends a message once, however often the request has to be repeated.
func (a *app) sendMessage(ctx context.Context, sessionID string, message wire.Prompt) (wire.Message, error) {
	if message.ID == "" {
		message.ID = uuid.NewString()
	}
	return client.Retry(ctx, restartPatience, func() (wire.Message, error) {
		return client.Call(ctx, a.daemon, route.SendMessage, route.OnWith(sessionID, message))
	})
}
