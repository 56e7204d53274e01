package ontology

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"qis/catalog"
	"qis/internal/service/ontology/thesaurus"
	"qis/internal/service/ontology/vocabulary"
)

// header is what the store holds of an ontology beside its terms.
type header struct {
	// URL holds no secret. It is empty for an ontology that came as text.
	URL      string             `json:"url,omitempty"`
	Options  vocabulary.Options `json:"options,omitzero"`
	Declared bool               `json:"declared,omitempty"`
	// Digest tells one release from another.
	Digest   string     `json:"digest"`
	LoadedAt time.Time  `json:"loadedAt"`
	Affected []Affected `json:"affected,omitempty"`
	// Removed are the mapped concepts that any release has dropped. A mapping to one is out of date, not mistyped.
	Removed []string `json:"removed,omitempty"`
	// Upload is the digest of the file that it came as, which is kept so that its settings can be changed.
	Upload string `json:"upload,omitempty"`
}

// revision differs with each release and each change of settings. It is empty where none is loaded.
func (h header) revision() string {
	if h.Digest == "" {
		return ""
	}
	return catalog.RevisionOf(h.URL, h.Options, h.Digest, h.Upload)
}

// release is a loaded ontology.
type release struct {
	header
	terms *thesaurus.Ontology
	// upload is its gzipped file, on the way to the store.
	upload []byte
}

func newRelease(name string, h header, v *vocabulary.Vocabulary) release {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(v) // it is all strings, and a hash takes any
	h.Digest = hex.EncodeToString(sum.Sum(nil)[:16])
	h.LoadedAt = time.Now().UTC().Truncate(time.Microsecond)
	return release{header: h, terms: thesaurus.Index(name, v)}
}

func contentsKey(name, digest string) string { return name + " " + digest }

func (s *Service) storedReleases(ctx context.Context, held map[string]release, fresh []release) (map[string]release, error) {
	headers, err := s.headers.List(ctx)
	if err != nil {
		return nil, err
	}
	atHand := map[string]*thesaurus.Ontology{}
	for _, r := range slices.Concat(fresh, slices.Collect(maps.Values(held))) {
		atHand[contentsKey(r.terms.Name, r.Digest)] = r.terms
	}
	releases := map[string]release{}
	for _, h := range headers {
		key := contentsKey(h.Name, h.Value.Digest)
		if atHand[key] == nil {
			v, err := s.fetchContents(ctx, key)
			if err != nil {
				return nil, fmt.Errorf("the catalog's copy of ontology %s cannot be read: %w", h.Name, err)
			}
			atHand[key] = thesaurus.Index(h.Name, v)
		}
		releases[h.Name] = release{header: h.Value, terms: atHand[key]}
	}
	return releases, nil
}

func (s *Service) fetchContents(ctx context.Context, key string) (v *vocabulary.Vocabulary, err error) {
	record, err := s.contents.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	text, err := gzip.NewReader(bytes.NewReader(record.Value))
	if err == nil {
		err = json.NewDecoder(text).Decode(&v)
	}
	return v, err
}

// adopt puts fresh releases in a state that has the stored ones, and works out what each does to the mappings.
func (s *Service) adopt(ctx context.Context, next *state, fresh []release) {
	before := maps.Clone(next.releases)
	for _, r := range fresh {
		next.releases[r.terms.Name] = r
	}
	next.complete()
	for _, r := range fresh {
		switch old, known := before[r.terms.Name]; {
		case known && old.Digest == r.Digest:
			r.LoadedAt, r.Affected, r.Removed, r.terms = old.LoadedAt, old.Affected, old.Removed, old.terms
		case known:
			r.Affected = next.affected(s.gateway.Catalog(ctx).Whole(), next.thesaurusWith(old.terms))
			r.Removed = slices.Clone(old.Removed)
			for _, affected := range r.Affected {
				if affected.Change == Removed && !slices.Contains(r.Removed, affected.Concept) {
					r.Removed = append(r.Removed, affected.Concept)
				}
				s.log.Warn("a new release affects a mapping", "ontology", r.terms.Name, "element", affected.Element,
					"concept", affected.Concept, "change", affected.Change, "replacements", affected.Replacements)
			}
		}
		next.releases[r.terms.Name] = r
	}
}

// save makes the store hold the releases of after in place of those of before.
func (s *Service) save(ctx context.Context, before, after map[string]release) error {
	headers, added, dropped := map[string]*header{}, map[string]*[]byte{}, map[string]*[]byte{}
	for name, old := range before {
		if _, kept := after[name]; !kept {
			headers[name] = nil
		}
		if after[name].Digest != old.Digest {
			dropped[contentsKey(name, old.Digest)] = nil
		}
		if old.Upload != "" && after[name].Upload != old.Upload {
			dropped[contentsKey(name, old.Upload)] = nil
		}
	}
	for name, r := range after {
		if !reflect.DeepEqual(r.header, before[name].header) {
			headers[name] = &r.header
		}
		if r.Upload != "" && r.Upload != before[name].Upload {
			added[contentsKey(name, r.Upload)] = &r.upload
		}
		if r.Digest != before[name].Digest && !s.ephemeral {
			var packed bytes.Buffer
			writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
			if err := errors.Join(json.NewEncoder(writer).Encode(r.terms.Vocabulary), writer.Close()); err != nil {
				return err
			}
			added[contentsKey(name, r.Digest)] = new(packed.Bytes())
		}
	}
	if len(headers) == 0 || s.ephemeral {
		return nil
	}
	// In this order, no header ever lacks its terms.
	ctx = context.WithoutCancel(ctx)
	if err := s.contents.Set(ctx, added); err != nil {
		return err
	}
	if err := s.headers.Set(ctx, headers); err != nil {
		return err
	}
	return s.contents.Set(ctx, dropped)
}

// install stores and serves fresh releases. edit may change the state before they go in, and vet may refuse the outcome.
func (s *Service) install(ctx context.Context, fresh []release, edit func(*state) error, vet func(*state) error) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	next, err := s.follow(ctx, s.state.Load(), fresh)
	if err != nil {
		return err
	}
	stored := maps.Clone(next.releases)
	if err := edit(next); err != nil {
		return err
	}
	s.adopt(ctx, next, fresh)
	if vet != nil {
		err = vet(next)
	}
	if err == nil {
		err = s.save(ctx, stored, next.releases)
	}
	if err != nil {
		return err
	}
	return s.serve(next)
}
