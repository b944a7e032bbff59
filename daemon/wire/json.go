package wire

import (
	"bytes"
	"fmt"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// asEncodingJSON reads and writes what encoding/json does, at about three times its speed:
// without escapes for HTML, and without a first pass to validate.
var asEncodingJSON = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsonv1.ReportErrorsWithLegacySemantics(false))

// Encode is JSON for the daemon's own types, which always encode.
func Encode(value any) []byte {
	data, err := jsonv2.Marshal(value, asEncodingJSON)
	if err != nil {
		panic(fmt.Sprintf("internal error: encode %T: %v", value, err))
	}
	return data
}

// EncodeLarge is Encode for a value of about that size, which it does not copy a second time.
func EncodeLarge(value any, size int) []byte {
	buffer := bytes.NewBuffer(make([]byte, 0, size+size/3)) // the encoder wants a quarter to spare
	if err := jsonv2.MarshalWrite(buffer, value, asEncodingJSON); err != nil {
		panic(fmt.Sprintf("internal error: encode %T: %v", value, err))
	}
	return buffer.Bytes()
}

// EncodeString is Encode, as text.
func EncodeString(value any) string { return string(Encode(value)) }

// Decode reads what Encode wrote.
func Decode(data []byte, value any) error { return jsonv2.Unmarshal(data, value, asEncodingJSON) }

// Limits of a request. A field has these unless it states its own, by maxLength or maxItems,
// or by maxBytes if its service does the checking.
const (
	MaxField  = 4096 // characters
	MaxItems  = 1000
	maxTokens = 20_000
)

// ErrTooManyValues is what CheckSize refuses with.
var ErrTooManyValues = fmt.Errorf("it has more than %d names and values", maxTokens)

// CheckSize refuses JSON that is made of too many parts. Decoded and validated, each would take a hundred times its size.
// What is not JSON passes, so that the decoder can say why.
func CheckSize(data []byte) error {
	if len(data) <= maxTokens {
		return nil
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for range maxTokens + 1 {
		if _, err := tokens.ReadToken(); err != nil {
			return nil //nolint:nilerr // as above
		}
	}
	return ErrTooManyValues
}
