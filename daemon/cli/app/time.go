package app

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// TimeFlag is a flag that takes a date, a time, or an age such as 7d.
type TimeFlag struct {
	time.Time
	EndOfDay bool // a date means all of that day
}

// Type implements pflag.Value.
func (m *TimeFlag) Type() string { return "string" }

func (m *TimeFlag) String() string {
	if m.IsZero() {
		return ""
	}
	return m.Format(time.RFC3339)
}

// Set implements pflag.Value.
func (m *TimeFlag) Set(text string) (err error) {
	if m.Time, err = time.ParseInLocation(time.DateOnly, text, time.Local); err == nil {
		if m.EndOfDay {
			m.Time = m.AddDate(0, 0, 1)
		}
	} else if days, err := strconv.Atoi(strings.TrimSuffix(text, "d")); err == nil && days >= 0 && strings.HasSuffix(text, "d") {
		m.Time = time.Now().AddDate(0, 0, -days)
	} else if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		m.Time = time.Now().Add(-age)
	} else if m.Time, err = time.Parse(time.RFC3339, text); err != nil {
		return errors.New("give a date such as 2026-03-01, an age such as 7d or 12h, or an RFC 3339 time")
	}
	return nil
}
