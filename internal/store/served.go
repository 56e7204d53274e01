package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"log/slog"
	"slices"
)

// maxServed is how many settings of one kind are remembered. Replicas differ while a change is rolled out.
const maxServed = 8

// served holds, for each kind of settings, the digests of those that were accepted, newest first.
func (s *Store) served() Records[[]string] { return RecordsOf[[]string](s, "served settings") }

func digestOf(settings any) (string, error) {
	text, err := json.Marshal(settings)
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:]), err
}

// WasServed reports whether NoteServed has lately been given the same settings. What does not fit
// in such settings is no new mistake: a source or the catalog has changed under them.
func (s *Store) WasServed(ctx context.Context, kind string, settings any) (bool, error) {
	digest, err := digestOf(settings)
	if err != nil {
		return false, err
	}
	record, err := s.served().Get(ctx, kind)
	return slices.Contains(record.Value, digest), err
}

// NoteServed remembers a digest of settings that are in force. They stay so if it fails, which is only logged.
func (s *Store) NoteServed(ctx context.Context, log *slog.Logger, kind string, settings any) {
	known, err := s.WasServed(ctx, kind, settings)
	if err == nil && !known {
		digest, _ := digestOf(settings) // WasServed has made the same
		err = s.served().Update(ctx, kind, func(old *[]string) (*[]string, error) {
			digests := []string{digest}
			if old != nil {
				digests = append(digests, (*old)[:min(len(*old), maxServed-1)]...)
			}
			return &digests, nil
		})
	}
	if err != nil {
		log.Warn("the catalog cannot record that the configuration was accepted", "error", err)
	}
}
