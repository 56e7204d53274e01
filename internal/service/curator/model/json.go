package model

import (
	"encoding/json"
	"io"
)

// JSON is the text of a value of the JSON scalar.
type JSON string

// MarshalGQL writes the value itself, not a string that holds it.
func (j JSON) MarshalGQL(w io.Writer) { _, _ = io.WriteString(w, string(j)) }

// UnmarshalGQL takes any value.
func (j *JSON) UnmarshalGQL(value any) error {
	text, err := json.Marshal(value)
	*j = JSON(text)
	return err
}
