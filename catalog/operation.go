package catalog

import (
	"crypto/sha256"
	"encoding/hex"
)

// Operation is a persisted operation: a GraphQL document with one operation and the fragments that it uses.
type Operation struct {
	// ID is what a manifest or a curator calls the operation, and otherwise the Hash of its text.
	ID string `json:"id"`
	// Name is the operation's own. It may be empty, and a manifest may hold several operations of one name.
	Name string `json:"name,omitempty"`
	Text string `json:"text"`
	// Declared marks an operation that qis.yaml points to, which is read-only through the API.
	Declared bool   `json:"declared,omitempty"`
	Author   string `json:"author,omitempty"`
}

// Hash is the SHA-256 of a document's text, in hexadecimal.
func Hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// Label is the operation's name, or its id if it has none.
func (o *Operation) Label() string {
	if o.Name == "" {
		return o.ID
	}
	return o.Name
}
