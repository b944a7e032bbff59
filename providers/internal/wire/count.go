package wire

import (
	"bytes"
	"strconv"
)

// Count is a number of tokens. It also reads 12.0 and "12", as a file that passed through
// another program may have them: dropping those would show a cost that is too low.
type Count int64

// UnmarshalJSON reads whatever is no count as zero, so that the rest of the line is kept.
func (c *Count) UnmarshalJSON(data []byte) error {
	if number, err := strconv.ParseFloat(string(bytes.Trim(data, `"`)), 64); err == nil && number >= 0 && number < 1<<53 {
		*c = Count(number)
	}
	return nil
}
