package generation

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/declare"
	"qis/internal/declare/persisted"
	"qis/internal/engine/access"
	"qis/internal/gateway/upstream"
	"qis/internal/impact"
	"qis/internal/limits"
	"qis/internal/store"
	"qis/sources"
	"qis/versioning"
)

// Config is all that a gateway is made from. A reload changes only the fields that come before Store.
type Config struct {
	Sources    []upstream.Config
	Links      []versioning.Link
	Queries    []declare.Query
	Views      []declare.View
	Functions  []declare.Function
	Roles      []access.Role
	Operations []persisted.Operation
	Webhooks   []Webhook
	Limits     *limits.Settings
	// Timeout is how long a request may take. 0 means for ever.
	Timeout time.Duration
	// LiveInterval is the pause between the polls of a live query. 0 means a second.
	LiveInterval time.Duration
	// History is how long alerts and earlier versions are kept. 0 means a year.
	History time.Duration
	// PersistedOnly refuses all GraphQL that is not a persisted operation, but for the roles that say otherwise.
	PersistedOnly bool
	// Saved reads what services keep, so that it is graded too. It may be nil.
	Saved func(context.Context, *store.Store) (impact.Saved, error)

	Store *store.Store
	// Watch is how often sources are checked for changes. 0 means never.
	Watch time.Duration
	// Ephemeral reads the store and writes nothing to it but the audit log.
	Ephemeral bool
	// Plain asks sources for whole tables only, and does all else in the gateway. Tests compare its answers with the usual ones.
	Plain bool
	// Static makes the executor of the curator API. It introspects a schema, or its own if that is nil.
	Static func(*ast.Schema) graphql.ExecutableSchema
	Log    *slog.Logger
}

// Webhook is an address that alerts are posted to, signed with Secret.
type Webhook struct{ URL, Secret string }

// Declaration is the part that the catalog records.
func (c *Config) Declaration(static *ast.Schema) *declare.Declaration {
	d := &declare.Declaration{
		Links: c.Links, Queries: c.Queries, Views: c.Views, Functions: c.Functions, Roles: c.Roles, Operations: c.Operations,
		Static: static, Log: cmp.Or(c.Log, slog.New(slog.DiscardHandler)),
	}
	for _, source := range c.Sources {
		_, isService := source.Connector.(sources.Service)
		d.Sources = append(d.Sources, declare.Source{Name: source.Name, Options: source.Options, IsService: isService})
	}
	return d
}

// Setup is a configuration in force.
type Setup struct {
	Config   *Config
	Declared *declare.Declaration
	Sources  upstream.List
}
