package wire

import (
	"encoding/json"

	"agentd/providers"

	"github.com/danielgtaylor/huma/v2"
)

// AnswerRequest settles an approval request.
type AnswerRequest struct {
	Decision providers.Decision `json:"decision" enum:"allow,allow_session,allow_project,deny"`
	Message  string             `json:"message,omitempty" maxLength:"65536" doc:"With deny: why, for the agent"`
	Answers  map[string]Choices `json:"answers,omitempty" doc:"For questions: by each one's id, text or header"`
	Plan     string             `json:"plan,omitempty" maxLength:"1048576" doc:"For a plan: the plan, if it was edited"`
	Rule     string             `json:"rule,omitempty" maxLength:"16384" doc:"With allow_session or allow_project: one of the request's wider_grants, to store in place of its grants"`
}

// Choices is one string or a list of them.
type Choices []string

// UnmarshalJSON implements json.Unmarshaler.
func (c *Choices) UnmarshalJSON(data []byte) error {
	var only string
	if json.Unmarshal(data, &only) == nil {
		*c = Choices{only}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(c))
}

// Schema implements huma.SchemaProvider.
func (*Choices) Schema(huma.Registry) *huma.Schema {
	text := &huma.Schema{Type: huma.TypeString, MaxLength: new(64 << 10)}
	return &huma.Schema{OneOf: []*huma.Schema{text, {Type: huma.TypeArray, Items: text, MaxItems: new(MaxItems)}}}
}
