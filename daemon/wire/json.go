package wire

import (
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

// EncodeString is Encode, as text.
func EncodeString(value any) string { return string(Encode(value)) }

// Decode reads what Encode wrote.
func Decode(data []byte, value any) error { return jsonv2.Unmarshal(data, value, asEncodingJSON) }
