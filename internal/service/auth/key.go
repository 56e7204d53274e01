package auth

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"time"

	"qis/catalog"
	"qis/internal/engine/access"
)

// Key is an API key, less its secret. Its tags are a stored format.
type Key struct {
	Name   string `json:"-"`
	Hash   Hash   `json:"sha256"`
	Role   string `json:"role"`
	Claims Claims `json:"claims,omitempty"`
	// Networks are where it works from, or empty for anywhere.
	Networks Networks  `json:"networks,omitempty"`
	Expires  time.Time `json:"expires,omitzero"`
	Created  time.Time `json:"created,omitzero"`
	Creator  string    `json:"creator,omitempty"`
	// Revoked is when it was. Its record stays, so that no later key takes its name and what that owns.
	Revoked time.Time `json:"revoked,omitzero"`
	// Place is its line of qis.yaml, or empty if it was made through the API.
	Place string `json:"-"`
}

// Revision differs after each change to its rights.
func (k Key) Revision() string {
	return catalog.RevisionOf(k.Role, k.Claims.String(), fmt.Sprint(k.Networks), k.Expires.UnixMicro())
}

// KeyNameRule says what IsKeyName takes.
const KeyNameRule = "up to 100 letters, digits and _.@-"

var keyName = regexp.MustCompile(`^[\pL\pN_.@-]{1,100}$`)

// IsKeyName reports whether a key may have a name.
func IsKeyName(name string) bool { return keyName.MatchString(name) }

// DefaultName is for a key that has been given none. A name owns what its caller saves, so it must not
// depend on the key's secret or its place in a list, and must differ where the rights do.
func (k Key) DefaultName() string {
	if len(k.Claims) == 0 {
		return k.Role
	}
	if subject, _ := k.Claims["sub"].(string); len(k.Claims) == 1 && IsKeyName(subject) {
		return subject + "@" + k.Role
	}
	claims := HashOf(k.Claims.String())
	return fmt.Sprintf("%x@%s", claims[:6], k.Role)
}

// Hash is the SHA-256 of a secret. Secrets are long and random, so a slow hash would add nothing.
type Hash [sha256.Size]byte

// HashOf hashes a secret.
func HashOf(secret string) Hash { return sha256.Sum256([]byte(secret)) }

// MarshalText writes hexadecimal.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText reads hexadecimal.
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(h)) {
		return hex.ErrLength
	}
	_, err := hex.Decode(h[:], text)
	return err
}

// Claims is a JSON object whose numbers keep every digit.
type Claims map[string]any

// UnmarshalJSON refuses all but an object and null.
func (c *Claims) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode((*map[string]any)(c))
}

// String is the claims as JSON, in order of name.
func (c Claims) String() string {
	if c == nil {
		return "{}"
	}
	text, _ := json.Marshal(c) // it came from JSON
	return string(text)
}

// keyring finds keys by the start of their hashes. The whole hash is then compared in constant time.
type keyring map[[16]byte]*knownKey

type knownKey struct {
	Key
	caller *access.Caller
}

func newKeyring(keys []Key) keyring {
	ring := keyring{}
	for _, key := range keys {
		if key.Revoked.IsZero() {
			caller := &access.Caller{Name: keyPrefix + key.Name, Role: key.Role, Claims: key.Claims, Expires: key.Expires}
			ring[[16]byte(key.Hash[:])] = &knownKey{key, caller}
		}
	}
	return ring
}

func (r keyring) find(hash Hash) *knownKey {
	if key := r[[16]byte(hash[:])]; key != nil && subtle.ConstantTimeCompare(key.Hash[:], hash[:]) == 1 {
		return key
	}
	return nil
}
