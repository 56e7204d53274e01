// Package curator is what curators and admins do through the API: their decisions, stored queries, links and roles,
// and the reports that they go by. The schema has already refused a role that may not use a field.
package curator

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/gateway/generation"
	"qis/internal/store"
	"qis/query"
	"qis/versioning"
)

// Service has no state of its own.
type Service struct {
	gateway *gateway.Gateway
	// config is read only for the part that a reload leaves alone.
	config *gateway.Config
	// revision, unless it is nil, is the one that an element must have for a decision about it.
	revision *string
}

// New is the service of a gateway.
func New(g *gateway.Gateway) *Service { return &Service{gateway: g, config: g.Current().Config} }

// From is the service for a decision that began from a revision of its table or column. Nil stands for any.
func (s *Service) From(revision *string) *Service {
	return &Service{gateway: s.gateway, config: s.config, revision: revision}
}

func isAdmin(ctx context.Context) bool { return access.CallerOf(ctx).Role == access.Admin }

var errEphemeral = query.Errorf(query.Forbidden, "this qis does not write to its catalog: send the mutation to qis serve")

// curate publishes a curator's decision. Whatever edit refuses is the curator's mistake.
func (s *Service) curate(ctx context.Context, action, detail string, edit func(*versioning.Draft) error) (*generation.Generation, error) {
	if s.config.Ephemeral {
		return nil, errEphemeral
	}
	// The decision may rest on one that another replica has just taken.
	if err := s.gateway.Follow(ctx); err != nil {
		return nil, err
	}
	if _, denied := s.gateway.Current().PolicyFor(ctx); denied != nil {
		return nil, denied
	}
	audit := store.AuditEntry{Actor: access.CallerOf(ctx).Name, Action: action, Detail: detail}
	return s.gateway.Publish(ctx, audit, func(draft *versioning.Draft) error {
		if err := edit(draft); err != nil {
			return gateway.Mistake(err)
		}
		before, after := s.gateway.Current(), draft.Catalog()
		return cmp.Or(refuseUnlessAdmin(ctx, before, after), refuseOrphans(before, after))
	})
}

// curateSource is curate for a decision about a source's element. It returns the source as that leaves it.
func (s *Service) curateSource(ctx context.Context, action, source, element string, edit func(*versioning.Draft) error) (*catalog.Source, error) {
	if _, err := s.gateway.Source(source); err != nil {
		return nil, err
	}
	if s.gateway.Current().Catalog.Source(source) == nil {
		return nil, &query.Error{Code: query.SourceUnavailable, Element: source, Message: "source " + source + " has never been captured"}
	}
	gen, err := s.curate(ctx, action, strings.TrimSuffix(source+"."+element, "."), func(draft *versioning.Draft) error {
		if err := s.checkRevision(source, element); err != nil {
			return err
		}
		return edit(draft)
	})
	if err != nil {
		return nil, err
	}
	return gen.Catalog.Source(source), nil
}

// checkRevision is called while a draft is made, so that no other decision can come between.
func (s *Service) checkRevision(source, element string) error {
	if s.revision == nil {
		return nil
	}
	c := s.gateway.Current().Policies.Of(access.Admin).Catalog()
	table, column, err := versioning.Resolve(c, source, element)
	if table == nil {
		return cmp.Or(err, errors.New("only a table or column has a revision"))
	}
	return cmp.Or(err, query.CheckRevision("the state of "+source+"."+element, s.revision, versioning.RevisionOf(c.Source(source), table, column)))
}

// catchUpWith looks at a source before a decision that follows a migration, which the watcher may not have seen yet.
// One that is down is left to the watcher, so that it holds up no decision.
func (s *Service) catchUpWith(ctx context.Context, source string) {
	if found := s.gateway.Current().Sources.Find(source); found != nil && found.Health().Err != nil {
		return
	}
	s.gateway.Recheck(ctx, s.gateway.Current(), source)
}

// refuseUnlessAdmin refuses a curator's change that alters what a role sees, or what a source exports.
func refuseUnlessAdmin(ctx context.Context, before *generation.Generation, after *catalog.Catalog) error {
	if isAdmin(ctx) {
		return nil
	}
	switch role, export := access.Altered(before.Policies, access.New(after, before.Policies.Roles())); {
	case export:
		return query.Errorf(query.Forbidden, "only an admin may make this change, since it alters what a source exports")
	case role != "":
		return query.Errorf(query.Forbidden, "only an admin may make this change, since it alters what role %s sees", role)
	}
	return nil
}

// refuseOrphans keeps a stored query or an operation that qis.yaml grants, without which qis would not start again.
func refuseOrphans(before *generation.Generation, after *catalog.Catalog) error {
	has := func(c *catalog.Catalog, name string) bool {
		return c.Query(name) != nil || slices.ContainsFunc(c.Operations, func(o *catalog.Operation) bool { return o.Name == name || o.ID == name })
	}
	for _, role := range before.Config.Roles {
		for _, name := range slices.Concat(role.Queries, role.Operations) {
			if has(before.Catalog, name) && !has(after, name) {
				return query.BadInput("role %s is granted %s in qis.yaml: take it out there first", role.Name, name)
			}
		}
	}
	return nil
}
