package harness

import (
	"path/filepath"
	"testing"

	"qis/catalog"
	"qis/internal/app/config"
	"qis/internal/gateway"
	"qis/sources/eav"
	"qis/versioning"
)

// GenesAndProteins has a table with a child, and another of the same shape for unions.
const GenesAndProteins = `
	CREATE TABLE gene(id int PRIMARY KEY, symbol text NOT NULL, location text, size int);
	CREATE TABLE protein(id int PRIMARY KEY, gene_id int, name text, FOREIGN KEY (gene_id) REFERENCES gene(id));
	CREATE TABLE pseudo(id int PRIMARY KEY, symbol text, location text);
	INSERT INTO gene VALUES (1, 'A', '1p', 10), (2, 'B', '2q', 20);
	INSERT INTO protein VALUES (1, 1, 'a'), (2, 2, 'b');
	INSERT INTO pseudo VALUES (1, 'A', '1p'), (3, 'C', '3p');`

// Typed declares the type of one "table.column" of a source.
func Typed(source gateway.Source, column string, kind catalog.Kind) gateway.Source {
	source.Options.Types = map[string]catalog.Type{column: kind.Type()}
	return source
}

// Pivoting serves the facts of a source as tables.
func Pivoting(source gateway.Source, options eav.Options) gateway.Source {
	source.Connector = eav.New(source.Connector, options)
	return source
}

// PlainSamples pivots SampleFacts into the table sample.
func PlainSamples() eav.Options {
	return eav.Options{Plain: []eav.Plain{{Name: "sample", Facts: eav.Facts{Table: "facts", Entity: []string{"id"}, Attribute: "kind", Value: "reading"}}}}
}

// SampleFacts has attributes of several types, and a repeated fact.
const SampleFacts = `CREATE TABLE facts (id integer, kind text, reading text);
	INSERT INTO facts VALUES (1, 'mass', '9'), (2, 'mass', '10'), (3, 'mass', ''), (1, 'pH', '7.40'), (2, 'pH', '8'),
		(1, 'taken', '2024-03-10'), (3, 'code', '007'), (2, 'code', '12'), (1, 'it''s; --', 'true'), (NULL, 'mass', '1'), (1, 'mass', '9')`

// Linked serves sources with one link, whose fields are far and near.
func Linked(t *testing.T, from, to string, cast bool, sources ...gateway.Source) Client {
	t.Helper()
	link := versioning.Link{From: []string{from}, To: []string{to}, Name: "far", Reverse: "near", Cast: cast}
	return Open(t, gateway.Config{Sources: sources, Links: []versioning.Link{link}})
}

// PersistedBooks is the table that the persisted operations of the tests read.
const PersistedBooks = `
	CREATE TABLE book (id integer PRIMARY KEY, title text NOT NULL, shelf text);
	INSERT INTO book VALUES (1, 'Emma', 'a'), (2, 'Ulysses', 'b'), (3, 'Walden', 'a')`

// Requests on OwnedDocs, and their answers.
const (
	DocIDs    = `{ s_doc(order_by: {id: asc}) { id } }`
	AnnsDocs  = `{"s_doc":[{"id":1},{"id":3}]}`
	NoDocs    = `{"s_doc":null}`
	RoleGrade = `{ qis { roles { name status } } }`
)

// SubgraphTables has a simple key, a composite key and a table with none.
const SubgraphTables = `
	CREATE TABLE author (id integer PRIMARY KEY, name text NOT NULL, born integer);
	CREATE TABLE edition (isbn text NOT NULL, price numeric(6,2) NOT NULL, author_id integer REFERENCES author (id), PRIMARY KEY (isbn, price));
	CREATE TABLE note (body text);
	INSERT INTO author VALUES (1, 'Austen', 1775), (2, 'Joyce', 1882);
	INSERT INTO edition VALUES ('a', 1.50, 1), ('a', 2, 2), ('b', 2, 1)`

// Declared is the configuration that a qis.yaml makes of some sources.
func Declared(t *testing.T, yaml string, sources ...gateway.Source) (gateway.Config, error) {
	settings, err := config.Load(WriteFile(t, filepath.Join(t.TempDir(), "qis.yaml"), yaml))
	if err != nil {
		return gateway.Config{}, err
	}
	return gateway.Config{Sources: sources, Views: settings.Views, Functions: settings.Functions, Links: settings.Links, Queries: settings.Queries}, nil
}
