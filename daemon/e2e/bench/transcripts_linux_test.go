package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
)

// scribe writes made-up transcripts in the shapes of the real ones. Its words are as unevenly common as a language's.
type scribe struct {
	home   gittest.Dir
	random *rand.Rand
	rank   *rand.Zipf
	serial int
	now    time.Time
	id     string
	lines  bytes.Buffer
}

const vocabulary = 200_000

func newScribe(d *harness.Daemon) *scribe {
	random := rand.New(rand.NewPCG(1, 1))
	return &scribe{home: d.User, random: random, rank: rand.NewZipf(random, 1.1, 2, vocabulary), now: time.Now().AddDate(-1, 0, 0)}
}

// word spells a rank in syllables, so that common words are short and share their starts with rare ones.
func word(rank uint64) string {
	const consonants, vowels = "bcdfghjklmnprstvwxyz", "aeiou"
	var letters []byte
	for rank++; rank > 0; rank /= 100 {
		letters = append(letters, consonants[rank%20], vowels[rank/20%5])
	}
	return string(letters)
}

// text is n words on average, ready to stand in a JSON string.
func (s *scribe) text(n int) string {
	var text strings.Builder
	for i := range 1 + int(s.random.ExpFloat64()*float64(n)) {
		text.WriteString(word(s.rank.Uint64()))
		if i%10 == 9 {
			text.WriteString(`\n`)
		} else {
			text.WriteByte(' ')
		}
	}
	return text.String()
}

func (s *scribe) uuid(serial int) string {
	return fmt.Sprintf("%08x-0000-4000-8000-%012x", uint32(serial)*2654435761, serial)
}

func (s *scribe) line(format string, args ...any) {
	s.serial, s.now = s.serial+1, s.now.Add(5*time.Second)
	fmt.Fprintf(&s.lines, `{"timestamp":%q,`, s.now.UTC().Format(time.RFC3339Nano))
	fmt.Fprintf(&s.lines, format+"}\n", args...)
}

func (s *scribe) claude(kind, rest string) {
	s.line(`"parentUuid":%q,"isSidechain":false,"userType":"external","entrypoint":"cli","cwd":"/home/dev/project","sessionId":%q,`+
		`"version":"2.1.328","gitBranch":"main","type":%q,"uuid":%q,%s`, s.uuid(s.serial), s.id, kind, s.uuid(s.serial+1), rest)
}

func (s *scribe) claudeSays(stop, block string) {
	s.claude("assistant", fmt.Sprintf(`"message":{"id":"msg_%s","type":"message","role":"assistant","model":"claude-opus-5","content":[%s],`+
		`"stop_reason":%q,"usage":{"input_tokens":3,"cache_creation_input_tokens":812,"cache_read_input_tokens":40213,"output_tokens":120,`+
		`"cache_creation":{"ephemeral_5m_input_tokens":0,"ephemeral_1h_input_tokens":812},"service_tier":"standard"}}`, s.uuid(s.serial), block, stop))
}

// entriesInTurn is a prompt, four commands with their results, a reply and the turn's end.
const entriesInTurn = 11

// claudeTurn has commands that print about that many words.
func (s *scribe) claudeTurn(words int) {
	s.claude("user", `"message":{"role":"user","content":"`+s.text(20)+`"}`)
	for range 4 {
		call, output := s.serial, s.text(words)
		s.claudeSays("tool_use", fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":"Bash","input":{"command":"%s"}}`, call, s.text(8)))
		s.claude("user", fmt.Sprintf(`"message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_%d","content":"%s"}]},`+
			`"toolUseResult":{"stdout":"%[2]s","stderr":"","interrupted":false}`, call, output))
	}
	s.claudeSays("end_turn", `{"type":"text","text":"`+s.text(60)+`"}`)
}

func (s *scribe) codexTurn(words int) {
	item := func(fields string) {
		s.line(`"type":"event_msg","payload":{"type":"item_completed","thread_id":%q,"item":{%s}}`, s.id, fields)
	}
	message := func(role, kind, text string) {
		s.line(`"type":"response_item","payload":{"type":"message","role":%q,"content":[{"type":"text","text":"%s"}]}`, role, text)
		item(fmt.Sprintf(`"type":%q,"content":[{"type":"text","text":"%s"}]`, kind, text))
	}
	spend := func() {
		s.line(`"type":"token_usage_record","payload":{"response_id":"resp_%s","usage":{"input_tokens":40213,"cached_input_tokens":39000,"output_tokens":120}}`, s.uuid(s.serial))
	}
	s.line(`"type":"event_msg","payload":{"type":"task_started","turn_id":%q}`, s.uuid(s.serial))
	s.line(`"type":"turn_context","payload":{"cwd":"/home/dev/project","model":"gpt-5.5"}`)
	message("user", "UserMessage", s.text(20))
	for range 4 {
		call, command, output := s.serial, word(s.rank.Uint64()), s.text(words)
		s.line(`"type":"response_item","payload":{"type":"function_call","call_id":"call_%d","name":"exec_command","arguments":"{\"cmd\":\"%s\"}"}`, call, command)
		spend()
		item(fmt.Sprintf(`"type":"CommandExecution","id":"call_%d","command":["bash","-lc",%q],"aggregated_output":"%s","exit_code":0`, call, command, output))
		s.line(`"type":"response_item","payload":{"type":"function_call_output","call_id":"call_%d","output":"%s"}`, call, output)
	}
	message("assistant", "AgentMessage", s.text(60))
	spend()
	s.line(`"type":"event_msg","payload":{"type":"task_complete"}`)
}

// conversation writes a file, every third for Codex, and returns its path and size.
func (s *scribe) conversation(number, turns, words int) (path string, size int) {
	s.id = s.uuid(s.serial)
	s.lines.Reset()
	path, turn := fmt.Sprintf(".claude/projects/p%d/%s.jsonl", number%50, s.id), s.claudeTurn
	if number%3 == 2 {
		path, turn = fmt.Sprintf(".codex/sessions/%s/rollout-2026-01-01T00-00-00-%s.jsonl", s.now.Format("2006/01/02"), s.id), s.codexTurn
		s.line(`"type":"session_meta","payload":{"id":%q,"cwd":"/home/dev/project","history_mode":"paginated"}`, s.id)
	}
	for range turns {
		turn(words)
	}
	s.home.Write(path, s.lines.String())
	return s.home.At(path).Path, s.lines.Len()
}
