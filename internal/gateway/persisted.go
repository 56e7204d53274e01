package gateway

import (
	"context"
	"strings"
	"sync"

	"github.com/dgraph-io/ristretto/v2"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/catalog"
	"qis/internal/declare/persisted"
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

// notPersisted is the code on which Apollo's clients send the text after all.
const notPersisted query.Code = "PERSISTED_QUERY_NOT_FOUND"

// registry finds the persisted operations of one generation, for one role.
type registry struct {
	role string
	// only refuses all other text.
	only bool
	// automatic holds the texts that clients have sent with their hashes, by role and hash. It outlives the generation.
	automatic *ristretto.Cache[string, string]
	byID      map[string]*catalog.Operation
	byName    map[string][]*catalog.Operation
	canonical func() map[string]bool
}

func newAutomaticCache() (*ristretto.Cache[string, string], error) {
	const cacheBytes, counters = 16 << 20, 50_000
	return ristretto.NewCache(&ristretto.Config[string, string]{NumCounters: counters, MaxCost: cacheBytes, BufferItems: 64})
}

func (g *Gateway) newRegistry(operations []*catalog.Operation, role string, only bool) *registry {
	r := &registry{role: role, only: only, automatic: g.automatic, byID: map[string]*catalog.Operation{}, byName: map[string][]*catalog.Operation{}}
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

func failure(outcome Outcome, code query.Code, format string, args ...any) *Response {
	return refusal(outcome, present(query.Errorf(code, format, args...), nil))
}

// text is the document that a request means, if it may be run.
func (r *registry) text(request Request) (string, *Response) {
	switch reference := request.Reference; {
	case request.Query != "" || reference == nil:
		return request.Query, r.admit(request.Query, reference)
	case reference.ID != "":
		for _, id := range []string{reference.ID, strings.TrimPrefix(reference.ID, "sha256:")} {
			if operation := r.byID[id]; operation != nil {
				return operation.Text, nil
			}
		}
		return "", failure(NotFound, notPersisted, "no persisted operation has the id %q", reference.ID)
	case reference.Hash != "":
		hash := strings.ToLower(reference.Hash)
		if operation := r.byID[hash]; operation != nil {
			return operation.Text, nil
		}
		text, found := r.automatic.Get(r.role + " " + hash)
		if telemetry.AutomaticQueries.Count(found); found {
			return text, r.admit(text, nil)
		}
		return "", failure(NotFound, notPersisted, "PersistedQueryNotFound") // clients match these very words
	}
	return r.named(request.OperationName)
}

func (r *registry) named(name string) (string, *Response) {
	switch operations := r.byName[name]; len(operations) {
	case 0:
		return "", failure(NotFound, notPersisted, "the request has no query, and no persisted operation is named %q", name)
	case 1:
		return operations[0].Text, nil
	default:
		return "", failure(Invalid, query.BadUserInput, "%d persisted operations are named %s: call one by its id", len(operations), name)
	}
}

// admit checks text that a client has sent, and remembers it if it came with its hash.
func (r *registry) admit(text string, reference *Reference) *Response {
	if r.only && !r.canonical()[persisted.Canonical(text)] {
		return failure(Answered, query.Forbidden, "only persisted operations are allowed, and this is not one")
	}
	if reference == nil || reference.Hash == "" {
		return nil
	}
	hash := catalog.Hash(text)
	if !strings.EqualFold(reference.Hash, hash) {
		return failure(Invalid, query.BadUserInput, "sha256Hash is not the SHA-256 of the query, which is %s", hash)
	}
	r.automatic.Set(r.role+" "+hash, text, int64(len(text)))
	r.automatic.Wait()
	return nil
}

// runPersisted runs a persisted operation by its name, and refuses a variable that it does not have.
func (g *Gateway) runPersisted(ctx context.Context, gen *generation, name string, variables map[string]any, options Options) *Response {
	request := Request{OperationName: name, Reference: &Reference{}, Variables: variables, Options: options}
	text, refused := gen.persisted.named(name)
	if refused != nil {
		return refused
	}
	document, errs := gen.document(append([]byte{documentKey}, text...), text)
	switch {
	case errs == nil:
	case errs[0].Extensions["code"] == query.LimitExceeded:
		return refusal(Invalid, errs...)
	case validate(gen.whole().schema, text) == nil:
		return failure(Answered, query.Forbidden, "operation %s needs more than role %s has", name, gen.policy.Role.Name)
	default:
		return refusal(SourceFailed, obsolete(name, errs))
	}
	if err := refuseUnknown(document.Operations[0].VariableDefinitions, variables); err != nil {
		return refusal(Invalid, err)
	}
	return g.Execute(ctx, request)
}

func obsolete(name string, errs gqlerror.List) *gqlerror.Error {
	return present(query.Errorf(query.QueryObsolete, "operation %s does not fit the schema: %s", name, errs[0].Message), nil)
}
