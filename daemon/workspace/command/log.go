package command

import (
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"agentd/daemon/wire"
)

const logPage = 24 << 10 // bytes; below what the agents' CLIs let a tool return

// Log keeps the start of a run's output in a file.
type Log struct {
	File *os.File
	Room int // bytes
}

// Write never fails, since that would cut the command's output off from its readers.
func (l *Log) Write(data []byte) (int, error) {
	n, _ := l.File.Write(data[:min(len(data), l.Room)])
	l.Room -= n
	return len(data), nil
}

// ReadLog returns the page that begins at an offset. It ends with a whole character.
func ReadLog(log *os.File, offset int64) (page wire.CheckLog, err error) {
	if page.Size, err = log.Seek(0, io.SeekEnd); err != nil {
		return page, err
	}
	text, err := io.ReadAll(io.NewSectionReader(log, offset, logPage))
	if offset+int64(len(text)) < page.Size {
		text = text[:len(text)-unfinishedRune(text)]
	}
	page.Text, page.Next = strings.ToValidUTF8(string(text), "\uFFFD"), offset+int64(len(text))
	return page, err
}

// unfinishedRune counts the bytes at the end of text that only begin a character.
func unfinishedRune(text []byte) int {
	for n := 1; n < utf8.UTFMax && n <= len(text); n++ {
		if end := text[len(text)-n:]; utf8.RuneStart(end[0]) {
			if utf8.FullRune(end) {
				return 0
			}
			return n
		}
	}
	return 0
}
