package auth

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"strings"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// ed25519Algorithm is the newer name of EdDSA on that curve. go-jose knows only the older.
const ed25519Algorithm jose.SignatureAlgorithm = "Ed25519"

// publicAlgorithms are those that are checked with the issuer's public keys.
var publicAlgorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA, ed25519Algorithm,
}

// minSecretBytes is the size of HS256's hash. Any holder of a token can try to guess a shorter secret offline.
const minSecretBytes = 32

// CheckSecret refuses a shared secret with which others could make tokens. Its errors never quote it.
func CheckSecret(secret string) error {
	switch {
	case len(secret) < minSecretBytes:
		return fmt.Errorf("secret has %d bytes, and needs at least %d: make one with openssl rand -hex 32", len(secret), minSecretBytes)
	case strings.Contains(secret, "-----BEGIN") || strings.Contains(secret, `"kty"`):
		return errors.New("secret must be the shared secret itself, not a PEM or JSON key: give public keys as jwks")
	}
	return nil
}

// algorithms lists those that a token may name, and says which they are in words.
func (j *JWT) algorithms() (allowed []jose.SignatureAlgorithm, words string) {
	switch {
	case j.Secret == "":
		return publicAlgorithms, "RSA, ECDSA or Ed25519"
	case j.JWKS == "":
		return []jose.SignatureAlgorithm{jose.HS256}, "HS256"
	}
	return append([]jose.SignatureAlgorithm{jose.HS256}, publicAlgorithms...), "HS256, RSA, ECDSA or Ed25519"
}

func algorithmOf(t *jwt.JSONWebToken) jose.SignatureAlgorithm {
	return jose.SignatureAlgorithm(t.Headers[0].Algorithm)
}

// signedBy reports whether a token bears the signature of a key.
func signedBy(t *jwt.JSONWebToken, key jose.JSONWebKey) bool {
	if algorithmOf(t) != ed25519Algorithm {
		return t.Claims(key) == nil
	}
	public, isEd25519 := key.Key.(ed25519.PublicKey)
	return isEd25519 && t.Claims(ed25519Verifier(public)) == nil
}

// ed25519Verifier is a jose.OpaqueVerifier.
type ed25519Verifier ed25519.PublicKey

func (key ed25519Verifier) VerifyPayload(payload, signature []byte, _ jose.SignatureAlgorithm) error {
	if len(key) != ed25519.PublicKeySize || !ed25519.Verify(ed25519.PublicKey(key), payload, signature) {
		return jose.ErrCryptoFailure
	}
	return nil
}
