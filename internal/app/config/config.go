// Package config reads qis.yaml. Every mistake is reported with its file and line,
// and no report quotes anything that could hold a password.
package config

import (
	"bytes"
	_ "embed" // for JSONSchema
	"errors"
	"fmt"
	"net/url"
	"os"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"qis/internal/declare"
	"qis/internal/declare/persisted"
	"qis/internal/engine/access"
	"qis/internal/gateway/generation"
	"qis/internal/limits"
	"qis/internal/service/auth"
	"qis/internal/service/continual"
	"qis/internal/service/ontology"
	"qis/versioning"
)

// JSONSchema describes qis.yaml to editors. Load is the stricter of the two.
//
//go:embed qis.schema.json
var JSONSchema string

// Config is what qis.yaml declares.
type Config struct {
	Sources   []Source
	Links     []versioning.Link
	Queries   []declare.Query
	Views     []declare.View
	Functions []declare.Function
	Webhooks  []generation.Webhook
	Roles     []access.Role
	Allowance Allowance
	Continual continual.Settings
	// Auth is nil where the file has none.
	Auth *auth.Settings
	// Limits is nil where the file has none.
	Limits *limits.Settings
	// Timeout bounds each request.
	Timeout time.Duration
	// LiveInterval is the pause between the polls of a live query, or 0 for the default.
	LiveInterval time.Duration
	// History is how long alerts and earlier versions of the catalog are kept, or 0 for the default.
	History time.Duration

	Ontologies []ontology.Declared
	Mappings   []ontology.DeclaredMapping

	Operations []persisted.Operation
	// PersistedOnly has the server refuse all other GraphQL.
	PersistedOnly bool
}

// Default is the configuration where there is no file.
func Default() *Config { return &Config{Timeout: 30 * time.Second, Allowance: defaultAllowance} }

// Load reads a file, and reports all its mistakes at once.
func Load(path string) (*Config, error) {
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	r := &reader{file: path, anchors: map[string]value{}}
	// The parser counts a line twice where a comment ends in CRLF.
	config := r.config(r.parse(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))))
	if len(r.mistakes) > 0 {
		return nil, errors.Join(r.mistakes...)
	}
	return config, nil
}

func (r *reader) config(root value) *Config {
	config := Default()
	r.object("the file", root, fields{
		"sources":           func(e entry) { config.Sources = namedOf(r, e, r.source) },
		"operations":        func(e entry) { config.Operations = r.operations(e) },
		"persisted_only":    func(e entry) { config.PersistedOnly = r.boolean(e) },
		"queries":           func(e entry) { config.Queries = namedOf(r, e, r.query) },
		"continual_queries": func(e entry) { config.Continual.Queries = namedOf(r, e, r.continualQuery) },
		"history":           func(e entry) { config.History = r.duration(e) },
		"live_interval":     func(e entry) { config.LiveInterval = r.duration(e) },
		"continual_timeout": func(e entry) { config.Continual.Timeout = r.duration(e) },
		"webhook_hosts":     func(e entry) { config.Continual.WebhookHosts = r.webhookHosts(e) },
		"views":             func(e entry) { config.Views = namedOf(r, e, r.view) },
		"added_sources":     func(e entry) { config.Allowance = r.allowance(e) },
		"functions":         func(e entry) { config.Functions = r.functions(e) },
		"roles":             func(e entry) { config.Roles = namedOf(r, e, r.role) },
		"auth":              func(e entry) { config.Auth = r.auth(e) },
		"limits":            func(e entry) { config.Limits = r.limits(e) },
		"links":             func(e entry) { config.Links = listOf(r, e, r.link) },
		"webhooks":          func(e entry) { config.Webhooks = listOf(r, e, r.webhook) },
		"timeout":           func(e entry) { config.Timeout = r.duration(e) },
		"ontologies":        func(e entry) { config.Ontologies = namedOf(r, e, r.ontology) },
		"mappings":          func(e entry) { config.Mappings = listOf(r, e, r.conceptMapping) },
	})
	r.placeNatives(config.Sources)
	return config
}

func (r *reader) link(v value) versioning.Link {
	link := versioning.Link{Place: r.place(v.line)}
	r.object("a link", v, fields{
		"from":    func(e entry) { link.From = r.names(e) },
		"to":      func(e entry) { link.To = r.names(e) },
		"name":    r.into(&link.Name),
		"via":     func(e entry) { link.Via = r.graphQLName(e) },
		"reverse": r.into(&link.Reverse),
		"cast":    func(e entry) { link.Cast = r.choice(e, "text") != "" },
		"many":    func(e entry) { link.Many = r.boolean(e) },
	}, "from", "to")
	if from, to := len(link.From), len(link.To); from != to && from > 0 && to > 0 {
		r.fail(v.line, "from and to must name as many columns, not %d and %d", from, to)
	}
	return link
}

func (r *reader) webhook(v value) (webhook generation.Webhook) {
	r.object("a webhook", v, fields{
		"url": func(e entry) {
			webhook.URL = scalarAs(r, e, "an http:// or https:// address", func(text string) (string, bool) {
				address, err := url.Parse(text)
				return text, err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
			})
		},
		"secret": r.into(&webhook.Secret),
	}, "url")
	return webhook
}
