package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// RevisionOf is a short digest of what an edit can change. Unlike a counter, it needs no storing,
// and does not start again when something is deleted and made anew.
func RevisionOf(parts ...any) string {
	const length = 8
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(parts) // they are all stored as JSON
	return hex.EncodeToString(sum.Sum(nil)[:length])
}
