package gateway

import (
	"cmp"
	"context"

	"qis/internal/limits"
	"qis/query"
	"qis/sources"
	"qis/sources/wire"
)

// Transact makes another gateway's writes to one source, under the caller's rules. Its errors are as those of Mutate.
func (g *Gateway) Transact(ctx context.Context, source string, sent *wire.Transaction) ([]sources.Written, error) {
	gen, denied := g.generationFor(ctx)
	switch {
	case denied != nil:
		return nil, denied
	case g.persistedOnly(gen, gen.policy):
		return nil, errPersistedOnlyKey
	case len(sent.Writes) == 0:
		return nil, query.Errorf(query.BadUserInput, "the transaction has no writes")
	}
	offer, err := gen.offer(source)
	if err != nil {
		return nil, err
	}
	slots, bounds := &query.Slots{}, *gen.declared.Limits.Of(gen.policy.Role.Name)
	mutations := make([]*query.Mutation, len(sent.Writes))
	for i, write := range sent.Writes {
		if mutations[i], err = write.Bind(offer.bind, slots); err != nil {
			return nil, err
		}
		if write.MostReturned > 0 {
			bounds.Rows = min(bounds.Rows, write.MostReturned)
		}
	}
	if timeout := cmp.Or(bounds.Timeout, gen.declared.Timeout); timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	return g.Mutate(limits.With(ctx, &bounds), mutations, slots)
}
