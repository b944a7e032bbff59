// Package problem is the error that a person or a program is meant to read.
//
// Its message names the cause and the fix, and its code is stable across releases.
// Any other error that reaches a client is an internal one. Each code is declared in
// kinds.go with its status, and used as problem.UnknownSession.New("...").
package problem

import (
	"errors"
	"fmt"
	"slices"
)

// Error is a refusal, with the HTTP status that fits it.
type Error struct {
	Status  int
	Code    string
	Message string
	Data    any // optional details for programs, such as the conflicting paths
	Remedy  *Remedy
}

func (e *Error) Error() string { return e.Message }

// With attaches details for programs.
func (e *Error) With(data any) *Error {
	e.Data = data
	return e
}

// Kind is a stable code, with the HTTP status that it is answered with.
type Kind struct {
	Status int
	Code   string
}

// New builds a refusal of this kind.
func (k Kind) New(format string, args ...any) *Error { return New(k.Status, k.Code, format, args...) }

// Is reports whether err's chain holds a refusal of one of the kinds.
func Is(err error, kinds ...Kind) bool {
	code := Code(err)
	return slices.ContainsFunc(kinds, func(k Kind) bool { return k.Code == code })
}

// New passes on a refusal whose status was chosen elsewhere. Any other comes from its [Kind].
func New(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Code returns the code of the refusal in err's chain, or "" if there is none.
func Code(err error) string {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return ""
}

// Ignore drops a refusal. It is for work in the background, where one means that something was deleted meanwhile.
func Ignore(err error) error {
	if Code(err) != "" {
		return nil
	}
	return err
}

// CheckLength refuses a field that has more than limit bytes.
func CheckLength(field, text string, limit int) error {
	if len(text) > limit {
		return InvalidField(field).New("%s has %d bytes, and may have %d; shorten it", field, len(text), limit)
	}
	return nil
}
