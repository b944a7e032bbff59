package tail

import (
	"bytes"
	"encoding/json"
)

// SplitTorn takes apart what a full disk leaves: the start of one line, and then a whole later one.
// The later one may well be the end of the turn, which would otherwise never come.
func SplitTorn(line []byte) (torn, whole []byte, ok bool) {
	if !bytes.HasPrefix(line, []byte("{")) || !bytes.HasSuffix(line, []byte("}")) {
		return nil, nil, false
	}
	// Only from the end is it known what is inside a string.
	depth, inString := 0, false
	for i := len(line) - 1; i > 0; i-- {
		switch c := line[i]; {
		case c == '"':
			if backslashes := i - len(bytes.TrimRight(line[:i], `\`)); backslashes%2 == 0 {
				inString = !inString
			}
		case inString:
		case c == '}':
			depth++
		case c == '{':
			if depth--; depth == 0 {
				return line[:i], line[i:], json.Valid(line[i:])
			}
		}
	}
	return nil, nil, false
}
