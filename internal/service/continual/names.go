package continual

import (
	"cmp"
	"context"
	"strings"

	"qis/internal/engine/access"
)

// ownerMark parts the name from the owner in a full name. No name holds one.
const ownerMark = "@"

// FullName tells a query from those that other owners have given the same name.
func (q *Query) FullName() string { return fullName(q.Name, q.Owner.Name) }

func fullName(name, owner string) string { return name + ownerMark + owner }

// RecordName is that of the query in the store, and among the dependents of the sources.
func (q *Query) RecordName() string { return cmp.Or(q.StoredAs, q.Name) }

// find gives the query that the caller means by a name, whoever may see it, or nil.
// Their own goes first, and then the one that has had the name longest.
func (s *Service) find(ctx context.Context, name string) *Query {
	if short, owner, isFull := strings.Cut(name, ownerMark); isFull {
		return s.ownedBy(owner, short)
	}
	return cmp.Or(s.ownedBy(access.CallerOf(ctx).Name, name), s.queries.Now().Values[name])
}

// ownedBy gives an owner's query of a name, or nil.
func (s *Service) ownedBy(owner, name string) *Query {
	all := s.queries.Now().Values
	for _, q := range []*Query{all[name], all[fullName(name, owner)]} {
		if q != nil && q.Owner.Name == owner {
			return q
		}
	}
	for _, q := range all { // one that an admin has taken over keeps its record
		if q.Name == name && q.Owner.Name == owner {
			return q
		}
	}
	return nil
}

// recordOf gives the name of the record that the caller means by a name.
func (s *Service) recordOf(ctx context.Context, name string) (string, error) {
	if err := s.queries.Refresh(ctx); err != nil {
		return "", err
	}
	q := s.find(ctx, name)
	if q == nil {
		return "", unknown(name)
	}
	return q.RecordName(), nil
}

// PeekOwned is Peek for the query of one owner, or with no owner for any.
func (s *Service) PeekOwned(ctx context.Context, name, owner string) *Query {
	if owner != "" && !strings.Contains(name, ownerMark) {
		name = fullName(name, owner)
	}
	return s.Peek(ctx, name)
}
