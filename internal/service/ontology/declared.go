package ontology

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"qis/catalog"
	"qis/internal/limits"
	"qis/internal/panics"
	"qis/internal/service/ontology/vocabulary"
)

// loadTime bounds the download of a vocabulary.
const loadTime = 10 * time.Minute

// reading is one attempt at a declared ontology.
type reading struct {
	// signature is that of its files just before.
	signature string
	problem   error
}

// signature changes when a file of a vocabulary does.
func signature(location string) string {
	var text strings.Builder
	for _, path := range vocabulary.Files(location) {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&text, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return text.String()
}

func withoutSecrets(location string) string {
	address, err := url.Parse(location)
	if err != nil || !vocabulary.IsAddress(location) {
		return location
	}
	address.User, address.RawQuery = nil, ""
	return address.String()
}

// load treats a reader's panic as any other fault of the file, so that the last release stays in use.
func load(ctx context.Context, name, location string, h header) (loaded release, err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = panics.Log(ctx, nil, "reading ontology "+name, reason)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, loadTime)
	defer cancel()
	v, err := vocabulary.Load(ctx, location, h.Options)
	if err != nil {
		return release{}, err
	}
	return newRelease(name, h, v), nil
}

func readDeclared(ctx context.Context, all ...Declared) (fresh []release, readings map[string]reading) {
	readings = map[string]reading{}
	for _, d := range all {
		before := signature(d.URL)
		r, err := load(ctx, d.Name, d.URL, header{URL: withoutSecrets(d.URL), Options: d.Options, Declared: true})
		readings[d.Name] = reading{before, err}
		if err == nil {
			fresh = append(fresh, r)
		}
	}
	return fresh, readings
}

// Configure serves other settings, or fails and changes nothing. It reads each declared ontology
// again, and goes on with the catalog's copy of one that it could read before and now cannot.
func (s *Service) Configure(ctx context.Context, settings Settings) error {
	fresh, readings := readDeclared(ctx, settings.Ontologies...)
	return s.install(ctx, fresh, func(next *state) error {
		next.settings, next.readings = settings, readings
		maps.DeleteFunc(next.releases, func(name string, r release) bool { return r.Declared && settings.declared(name) == nil })
		var errs []error
		for _, d := range settings.Ontologies {
			switch problem := readings[d.Name].problem; {
			case problem == nil:
			case next.releases[d.Name].URL == withoutSecrets(d.URL):
				s.warnUnreadable(d.Name, problem)
			default:
				errs = append(errs, placed(d.Place, fmt.Errorf("ontology %s: %w", d.Name, problem)))
			}
		}
		return errors.Join(errs...)
	}, func(next *state) error {
		if err := s.vetNewMappings(ctx, next); err != nil {
			return err
		}
		return s.dateMappings(ctx, next)
	})
}

// vetNewMappings refuses only mappings that have not been served before, so that no change in a source stops a start.
func (s *Service) vetNewMappings(ctx context.Context, st *state) error {
	const kind = "mappings"
	if len(st.settings.Mappings) == 0 {
		return nil
	}
	misfits := s.vetMappings(ctx, st)
	if misfits == nil {
		if !s.ephemeral {
			s.store.NoteServed(ctx, s.log, kind, st.settings.Mappings)
		}
		return nil
	}
	served, err := s.store.WasServed(ctx, kind, st.settings.Mappings)
	if !served {
		return errors.Join(misfits, err)
	}
	s.log.Error("a mapping no longer fits the sources", "error", misfits)
	return nil
}

func (s *Service) warnUnreadable(name string, problem error) {
	s.log.Error("an ontology cannot be read, so its last release stays in use", "ontology", name, "error", problem)
}

func (s Settings) declared(name string) *Declared {
	if i := slices.IndexFunc(s.Ontologies, func(d Declared) bool { return d.Name == name }); i >= 0 {
		return &s.Ontologies[i]
	}
	return nil
}

func placed(place string, err error) error {
	if place == "" {
		return err
	}
	return fmt.Errorf("%s: %w", place, err)
}

// vetMappings finds the typing mistakes in the declared mappings. What has drifted, or is down, is none.
func (s *Service) vetMappings(ctx context.Context, st *state) error {
	c := s.gateway.Catalog(ctx).Whole()
	var errs []error
	for _, m := range st.settings.Mappings {
		element, err := resolve(c, m.Element)
		if err == nil {
			err = element.admits(m.Value, true)
		} else if s.awaited(c, m.Element) {
			err = nil
		}
		if term, _ := st.thesaurus.Find(m.Concept); term == nil && err == nil {
			err = st.mistyped(m.Concept)
			if err == nil {
				s.log.Warn("no loaded ontology has a mapping's concept", "place", m.Place, "concept", m.Concept)
			}
		}
		if err != nil {
			errs = append(errs, placed(m.Place, fmt.Errorf("mapping: %w", err)))
		}
	}
	return errors.Join(errs...)
}

// awaited reports whether a name may be of something that has never been readable.
func (s *Service) awaited(c *catalog.Catalog, element string) bool {
	name := catalog.SplitName(element)[0]
	for _, source := range s.gateway.Health() {
		captured := c.Source(source.Name)
		// A view of such a source is not in the catalog either.
		if (captured == nil || len(captured.Unreadable) > 0) && (source.Name == name || c.Source(name) == nil && c.View(name) == nil) {
			return true
		}
	}
	return false
}

// mistyped is the error for an unknown id that a loaded ontology should have, and never had.
func (st *state) mistyped(id string) error {
	family := id[:strings.LastIndexAny(id, ":/#")+1]
	var holder string
	for _, name := range slices.Sorted(maps.Keys(st.releases)) {
		r := st.releases[name]
		if slices.Contains(r.Removed, id) {
			return nil
		}
		if slices.ContainsFunc(r.terms.Terms, func(t *vocabulary.Term) bool { return strings.HasPrefix(t.ID, family) }) {
			holder = name
		}
	}
	if holder == "" {
		return nil
	}
	return fmt.Errorf("ontology %s has no concept %s%s", holder, id, st.didYouMean(id))
}

// reread loads a declared ontology again, or keeps its release and records why it cannot.
func (s *Service) reread(ctx context.Context, d Declared) error {
	fresh, readings := readDeclared(ctx, d)
	err := s.install(ctx, fresh, func(next *state) error {
		if now := next.settings.declared(d.Name); now == nil || now.URL != d.URL {
			return errors.New("the configuration has changed meanwhile")
		}
		maps.Copy(next.readings, readings)
		return nil
	}, nil)
	return errors.Join(readings[d.Name].problem, err)
}

// watchFiles loads a declared file that has changed, once it has stopped changing.
func (s *Service) watchFiles(ctx context.Context, every time.Duration) {
	seen := map[string]string{}
	for range limits.Every(ctx, every) {
		st := s.state.Load()
		for _, d := range st.settings.Ontologies {
			now := signature(d.URL)
			if now == seen[d.Name] && now != st.readings[d.Name].signature {
				if err := s.reread(ctx, d); err != nil && ctx.Err() == nil {
					s.warnUnreadable(d.Name, err)
				}
			}
			seen[d.Name] = now
		}
	}
}
