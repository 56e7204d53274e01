package server

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"

	"qis/internal/gateway"
)

// reference reads what stands for a request's text. It is nil for an ordinary request.
func (p *parameters) reference() (*gateway.Reference, *refusal) {
	if extension := p.Extensions["persistedQuery"]; extension != nil {
		members, _ := extension.(map[string]any)
		hash, _ := members["sha256Hash"].(string)
		if version, _ := members["version"].(json.Number); hash == "" || version != "1" {
			return nil, badRequest("extensions.persistedQuery must have version 1 and a sha256Hash")
		}
		return &gateway.Reference{Hash: hash}, nil
	}
	if p.Query != nil && *p.Query != "" {
		return nil, nil
	}
	for _, given := range []any{p.DocumentID, p.RelayID, p.ID} {
		if id, isText := given.(string); isText && id != "" {
			return &gateway.Reference{ID: id}, nil
		} else if given != nil && !isText {
			return nil, badRequest("the id of a persisted operation must be a JSON string")
		}
	}
	if p.Query == nil && p.OperationName != "" {
		return &gateway.Reference{}, nil
	}
	return nil, nil
}

var revalidate = []string{"no-cache"}

// respondTagged gives the answer to a GET an ETag, and leaves out a body that the client already has.
func respondTagged(w http.ResponseWriter, r *http.Request, format *media, body []byte) {
	if r.Method == http.MethodPost {
		respond(w, http.StatusOK, format, body)
		return
	}
	const tagBytes = 18
	digest := sha256.New()
	digest.Write([]byte(format.name))
	digest.Write(body)
	tag := `"` + base64.RawURLEncoding.EncodeToString(digest.Sum(nil)[:tagBytes]) + `"`
	w.Header().Set("ETag", tag)
	w.Header()["Cache-Control"] = revalidate
	for held := range strings.SplitSeq(strings.Join(r.Header["If-None-Match"], ","), ",") {
		held = strings.TrimPrefix(strings.TrimSpace(held), "W/")
		if held == tag || held == "*" {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	respond(w, http.StatusOK, format, body)
}
