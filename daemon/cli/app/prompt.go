package app

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

// ReadMessage builds a message from the command line's words, or from stdin if they are "-".
// It checks the daemon's limits, so that a prompt is refused before a worktree is made for it.
func (a *App) ReadMessage(words, imagePaths []string) (message wire.Prompt, err error) {
	if message.Content, err = a.ReadText(words); err != nil {
		return message, err
	}
	if strings.TrimSpace(message.Content) == "" && len(imagePaths) == 0 {
		return message, Usagef("the message is empty")
	}
	room := wire.MaxImageBytes
	for _, path := range imagePaths {
		data, err := a.ReadFile(path, room)
		if err != nil {
			return message, fmt.Errorf("cannot read the image: %w", err)
		}
		room -= len(data)
		if room < 0 {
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

// ReadText joins the words of a command line, or reads stdin if they are "-".
func (a *App) ReadText(words []string) (string, error) {
	if text := strings.Join(words, " "); text != "-" {
		return CheckText([]byte(text), nil)
	}
	return CheckText(a.ReadFile("-", wire.MaxTextBytes))
}

// CheckText refuses what was read unless it is UTF-8, and within a message's limit.
func CheckText(text []byte, err error) (string, error) {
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

// ReadFile reads a file, or stdin for "-", and stops one byte past limit.
func (a *App) ReadFile(path string, limit int) ([]byte, error) {
	if path == "-" {
		return io.ReadAll(io.LimitReader(a.Stdin, int64(limit)+1))
	}
	file, err := os.Open(a.Local(path))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(limit)+1))
}

// SendMessage sends a message once, however often the request has to be repeated.
func (a *App) SendMessage(ctx context.Context, sessionID string, message wire.Prompt) (wire.Message, error) {
	message.ID = cmp.Or(message.ID, uuid.NewString())
	return client.Persist(ctx, a.Daemon, route.SendMessage, route.OnWith(sessionID, message))
}

// ReadStdinFor replaces each text that is "-" with what stdin holds.
func (a *App) ReadStdinFor(texts ...*string) (err error) {
	read := false
	for _, text := range texts {
		if text == nil || *text != "-" {
			continue
		}
		if read {
			return Usagef(`only one text can be "-", since there is one stdin`)
		}
		if *text, err = a.ReadText([]string{"-"}); err != nil {
			return err
		}
		*text, read = strings.TrimRight(*text, "\r\n"), true
	}
	return nil
}
