package site

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"reflect"
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/sources/wire"
)

func (s *Site) serveSchema(w http.ResponseWriter, r *http.Request, source string) error {
	offer, err := s.findOffer(r.Context(), source)
	if err != nil {
		return err
	}
	mappings, err := s.mappingsOf(r.Context(), offer.Name)
	if err != nil {
		return err
	}
	whose := audience{s.Gateway.Rights(r.Context()), offer.Name}
	earlier := s.history.of(whose)
	var now edition
	if len(earlier) > 0 && earlier[0].offer == offer && reflect.DeepEqual(earlier[0].schema.Mappings, mappings) {
		now = earlier[0]
	} else {
		now = edition{offer: offer, schema: describe(offer, mappings)}
		now.version = now.schema.Version()
		s.history.add(whose, now)
	}
	answer, since := wire.SchemaAnswer{Version: now.version}, r.URL.Query().Get("since")
	switch i := slices.IndexFunc(earlier, func(e edition) bool { return e.version == since }); {
	case since == now.version:
	case i >= 0:
		answer.Delta = wire.Diff(earlier[i].schema, now.schema)
	default:
		answer.Schema = now.schema
	}
	reply(w, http.StatusOK, answer)
	return nil
}

func (s *Site) mappingsOf(ctx context.Context, source string) ([]catalog.Mapping, error) {
	if s.Mappings == nil {
		return nil, nil
	}
	return s.Mappings(ctx, source)
}

func describe(offer offer, mappings []catalog.Mapping) *wire.Schema {
	schema := &wire.Schema{About: wire.About{Source: offer.Name, Notes: notesOf(&offer.Element)}, Mappings: mappings}
	if offer.Epoch != "" {
		digest := sha256.Sum256([]byte(offer.Epoch)) // it may identify the site's database server
		schema.Epoch = hex.EncodeToString(digest[:8])
	}
	aliases := map[catalog.TableName][]*catalog.Table{}
	for _, table := range offer.Tables {
		if table.Status == catalog.Renamed {
			aliases[table.Def.Name] = append(aliases[table.Def.Name], table)
		}
	}
	for _, table := range offer.Tables {
		if table.Status == catalog.Live && table.Def.Routine.Kind != catalog.NativeQuery && slices.ContainsFunc(table.Columns, offered) {
			schema.Tables = append(schema.Tables, describeTable(offer, table, aliases[table.Name]))
		}
	}
	slices.SortFunc(schema.Tables, func(a, b *wire.Table) int { return cmp.Compare(a.ID, b.ID) })
	return schema
}

func describeTable(offer offer, table *catalog.Table, aliases []*catalog.Table) *wire.Table {
	described := &wire.Table{ID: table.ID, Heading: wire.Heading{TableDef: table.Def, Notes: notesOf(&table.Element), Ruled: offer.ruled(table)}}
	// How the site calls a routine is its own affair.
	described.Routine.Reading = ""
	described.Inputs = query.Map(table.Def.Inputs, func(input catalog.Input) catalog.Input {
		input.Reading = ""
		return input
	})
	for _, alias := range aliases {
		described.Formerly = append(described.Formerly, alias.Name)
	}
	// A column that was renamed before its table was has its old name only under the table's.
	formerly := map[string][]string{}
	for _, named := range append(slices.Clip(aliases), table) {
		for _, column := range named.Columns {
			heir := table.Holder(column.Def.Name)
			if column.Status == catalog.Renamed && heir != nil && !slices.Contains(formerly[heir.Name], column.Name) {
				formerly[heir.Name] = append(formerly[heir.Name], column.Name)
			}
		}
	}
	columns := slices.DeleteFunc(slices.Clone(table.Columns), func(c *catalog.Column) bool { return !offered(c) })
	slices.SortStableFunc(columns, func(a, b *catalog.Column) int { return a.Position - b.Position })
	for _, column := range columns {
		described.Columns = append(described.Columns,
			wire.Column{ID: column.ID, ColumnDef: offer.offeredDef(column), Notes: notesOf(&column.Element), Formerly: formerly[column.Name]})
	}
	return described
}

func notesOf(element *catalog.Element) wire.Notes {
	notes := wire.Notes{Deprecation: element.Deprecation}
	for _, a := range element.Annotations {
		notes.Annotations = append(notes.Annotations, wire.Annotation{Value: a.Value, Caption: a.Caption, Text: a.Text, Links: a.Links})
	}
	return notes
}
