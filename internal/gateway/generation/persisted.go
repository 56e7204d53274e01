package generation

import (
	"cmp"
	"strings"
	"sync"

	"github.com/dgraph-io/ristretto/v2"

	"qis/catalog"
	"qis/internal/declare/persisted"
	"qis/internal/limits"
	"qis/internal/telemetry"
	"qis/query"
)

// Reference stands for the text of a request. With neither member set, the request's OperationName does.
type Reference struct {
	// ID is the id or the hash of a persisted operation.
	ID string
	// Hash is that of an automatic persisted query. With the text beside it, it is remembered.
	Hash string
}

// NotPersisted is the code on which Apollo's clients send the text after all.
const NotPersisted query.Code = "PERSISTED_QUERY_NOT_FOUND"

// Registry finds the persisted operations of one generation, for one role.
type Registry struct {
	role string
	// Only refuses all other text.
	Only      bool
	automatic *automaticQueries
	byID      map[string]*catalog.Operation
	byName    map[string][]*catalog.Operation
	canonical func() map[string]bool
}

// automaticQueries holds texts by role and hash.
type automaticQueries struct {
	*ristretto.Cache[string, string]
}

func newAutomaticQueries() *automaticQueries {
	const cacheBytes, counters = 16 << 20, 50_000
	queries := &automaticQueries{}
	queries.Cache = newCache[string, string](queries, counters, limits.Memory.CacheSize(cacheBytes, automaticShare))
	return queries
}

func (gen *Generation) newRegistry(operations []*catalog.Operation, role string, only bool) *Registry {
	r := &Registry{role: role, Only: only, automatic: gen.automatic, byID: map[string]*catalog.Operation{}, byName: map[string][]*catalog.Operation{}}
	for _, operation := range operations {
		hash := catalog.Hash(operation.Text)
		if r.byID[hash] == nil && operation.Name != "" {
			r.byName[operation.Name] = append(r.byName[operation.Name], operation)
		}
		r.byID[hash] = operation
	}
	for _, operation := range operations {
		r.byID[operation.ID] = operation
	}
	r.canonical = sync.OnceValue(func() map[string]bool {
		texts := map[string]bool{}
		for _, operation := range operations {
			texts[persisted.Canonical(operation.Text)] = true
		}
		return texts
	})
	return r
}

// Text is the document that a request means, if it may be run.
func (r *Registry) Text(sent, name string, reference *Reference) (string, *query.Error) {
	switch {
	case sent != "" || reference == nil:
		return sent, r.Admit(sent, reference)
	case reference.ID != "":
		for _, id := range []string{reference.ID, strings.TrimPrefix(reference.ID, "sha256:")} {
			if operation := r.byID[id]; operation != nil {
				return operation.Text, nil
			}
		}
		return "", query.Errorf(NotPersisted, "no persisted operation has the id %q", reference.ID)
	case reference.Hash != "":
		hash := strings.ToLower(reference.Hash)
		// Apollo's clients send a manifest's id in the place of the hash, and that may be any text.
		if operation := cmp.Or(r.byID[reference.Hash], r.byID[hash]); operation != nil {
			return operation.Text, nil
		}
		text, found := r.automatic.Get(r.role + " " + hash)
		telemetry.AutomaticQueries.Count(found)
		if found {
			return text, r.Admit(text, nil)
		}
		return "", query.Errorf(NotPersisted, "PersistedQueryNotFound") // clients match these very words
	}
	return r.Named(name)
}

// Named is the text of the one operation that has a name.
func (r *Registry) Named(name string) (string, *query.Error) {
	switch operations := r.byName[name]; len(operations) {
	case 0:
		return "", query.Errorf(NotPersisted, "the request has no query, and no persisted operation is named %q", name)
	case 1:
		return operations[0].Text, nil
	default:
		return "", query.BadInput("%d persisted operations are named %s: call one by its id", len(operations), name)
	}
}

// Admit checks text that a client has sent, and remembers it if it came with its hash.
func (r *Registry) Admit(text string, reference *Reference) *query.Error {
	if r.Only && !r.canonical()[persisted.Canonical(text)] {
		return query.Errorf(query.Forbidden, "only persisted operations are allowed, and this is not one")
	}
	if reference == nil || reference.Hash == "" {
		return nil
	}
	hash := catalog.Hash(text)
	if !strings.EqualFold(reference.Hash, hash) {
		return query.BadInput("sha256Hash is not the SHA-256 of the query, which is %s", hash)
	}
	r.automatic.Set(r.role+" "+hash, text, int64(len(text)))
	r.automatic.Wait()
	return nil
}

// Has reports whether some operation has a name.
func (r *Registry) Has(name string) bool { return r.byName[name] != nil }
