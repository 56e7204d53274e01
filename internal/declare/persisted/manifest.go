package persisted

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

const apolloFormat = "apollo-persisted-query-manifest"

type manifestEntry struct{ ID, Body string }

// readManifest reads Apollo's manifest, or Relay's, which is a map from ids to documents.
func readManifest(path string, text []byte) ([]Operation, error) {
	var apollo struct {
		Format     string
		Version    int
		Operations []manifestEntry
	}
	var relay map[string]string
	var entries []manifestEntry
	switch err := json.Unmarshal(text, &apollo); {
	case !json.Valid(text):
		return nil, fmt.Errorf("%s is not valid JSON: %w", path, err)
	case apollo.Format == apolloFormat && (err != nil || apollo.Version != 1):
		return nil, fmt.Errorf("%s: an Apollo manifest must have version 1, and operations that each have an id and a body", path)
	case apollo.Format == apolloFormat:
		entries = apollo.Operations
	case json.Unmarshal(text, &relay) != nil:
		return nil, fmt.Errorf("%s is neither an Apollo manifest (with format %q) nor a Relay one (a map from ids to documents)", path, apolloFormat)
	}
	for _, id := range slices.Sorted(maps.Keys(relay)) {
		entries = append(entries, manifestEntry{id, relay[id]})
	}
	operations, errs := make([]Operation, len(entries)), make([]error, len(entries))
	for i, entry := range entries {
		operations[i], errs[i] = Read(fmt.Sprintf("%s (id %s)", path, entry.ID), entry.ID, entry.Body)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return operations, nil
}
