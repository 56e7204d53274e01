package site

import (
	"context"
	"strings"
	"time"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/gateway/generation"
	"qis/query"
	"qis/sources/wire"
)

// offer is one source as a caller may read it through a source server.
type offer struct {
	*catalog.Source
	policy *access.Policy
}

// ruled reports whether a table may have rows that the caller does not see. The rules behind a view count too.
func (o offer) ruled(table *catalog.Table) bool {
	return o.HoldsViews() || !o.policy.ReadsAllRows(table.ID)
}

// offered reports whether a column is part of an offer.
func offered(column *catalog.Column) bool {
	return column.Status == catalog.Live || column.Status == catalog.Restored && column.Retired == 0
}

// offeredDef is a column as the site's own clients are served it.
func (o offer) offeredDef(column *catalog.Column) catalog.ColumnDef {
	def := column.Def
	def.Name, def.Type, def.Reading, def.Sample = column.Name, column.Current().Type, "", ""
	if column.Original != "" && def.Origin != "" {
		def.Origin += " " + column.Name // or a gateway would take it for the superseded column, renamed
	}
	if o.AllNullable || column.Status == catalog.Restored {
		def.NotNull = false
	}
	def.Lossy = def.Lossy || def.NotNull && !column.NonNull(def.Type)
	if column.Status == catalog.Restored || def.Type != column.Def.Type {
		def.Enum = ""
		def.Comparison = catalog.Comparison{}
	}
	if o.CodePoint {
		def.Collation = ""
	}
	return def
}

// findOffer finds a source for the caller, or with no name the only one, once it has been checked for changes.
func (s *Site) findOffer(ctx context.Context, name string) (offer, error) {
	view, denied := s.Gateway.ViewFor(ctx)
	if denied != nil {
		return offer{}, denied
	}
	name, err := offeredName(view, name)
	if err != nil {
		return offer{}, err
	}
	// A large file may take longer to load than a gateway waits. Its next poll will find the change.
	const patience = 10 * time.Second
	checking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var down error
	for _, source := range view.Sources {
		if source.Name == name {
			down = s.Gateway.Check(checking, source, time.Now(), false)
		} else if name == catalog.ViewSource {
			_ = s.Gateway.Check(checking, source, time.Now(), false) // the views of the others still answer
		}
	}
	view, denied = s.Gateway.ViewFor(ctx)
	if denied != nil {
		return offer{}, denied
	}
	found, err := offerOf(view, name)
	hidden := err != nil && view.Catalog.Source(name) != nil
	if down == nil || hidden || err == nil && checking.Err() != nil {
		return found, err
	}
	unavailable := &query.Error{Code: query.SourceUnavailable, Message: "the site cannot read its source"}
	if view.Curates() {
		unavailable.Message += ": " + down.Error()
	}
	return offer{}, unavailable
}

func offeredName(view *generation.View, name string) (string, error) {
	switch names := offeredNames(view); {
	case view.Persisted.Only:
		return "", errPersistedOnlyKey
	case name != "":
		return name, nil
	case len(view.Sources) == 1:
		return view.Sources[0].Name, nil
	case len(names) == 1:
		return names[0], nil
	case len(names) == 0:
		return "", query.Errorf(query.Forbidden, "the key may read no source of the site")
	default:
		return "", query.BadInput("the site has several sources, so end the URL with one of: /%s", strings.Join(names, ", /"))
	}
}

var errPersistedOnlyKey = query.Errorf(query.Forbidden, "the key's role may run only persisted operations")

func offeredNames(view *generation.View) (names []string) {
	for _, source := range view.Policy.Catalog().Sources {
		if !source.Detached && source.Service == nil && (!source.HoldsViews() || len(view.Policy.Catalog().Views()) > 0) {
			names = append(names, source.Name)
		}
	}
	return names
}

func offerOf(view *generation.View, name string) (offer, error) {
	if source := view.Policy.Catalog().Source(name); source != nil && source.Service == nil {
		return offer{source, view.Policy}, nil
	}
	return offer{}, query.Errorf(query.Forbidden, "the site has no source %.80q for this key; it has %q", name, offeredNames(view))
}

// bind is the wire.Tables of an offer. It says the same of what is hidden as of what is missing.
func (o offer) bind(scan *query.Scan) (bool, error) {
	table := o.Table(scan.Def.Name)
	if table == nil || table.Status != catalog.Live || o.RowsOf(table) == nil {
		return false, query.Errorf(wire.SchemaChanged, "there is no table %.200s", scan.Def.Name)
	}
	if rows := o.RowsOf(table); rows != table {
		scan.Routine = table.ID
		table = rows
	}
	scan.Baseline = query.Unchecked
	for i := range scan.Columns {
		wanted := &scan.Columns[i]
		column, name := table.Column(wanted.Def.Name), query.ElementName(table.Name, wanted.Def.Name)
		if column == nil || !offered(column) {
			return false, query.Errorf(wire.SchemaChanged, "there is no column %.200s", name)
		}
		if def := o.offeredDef(column); def.Type != wanted.Of || wanted.Def.NotNull && (!def.NotNull || def.Lossy) {
			return false, query.Errorf(wire.SchemaChanged, "column %s is not of the type that the tree expects", name)
		}
		if wanted.Def.Enum != "" {
			if wanted.Def.Enum != wire.EnumDigest(o.offeredDef(column).Enum) {
				return false, query.Errorf(wire.SchemaChanged, "column %s does not have the labels that the tree expects", name)
			}
			scan.Baseline = query.Verbatim
		}
		wanted.Column, wanted.Def = column.ID, nil
	}
	if err := o.bindFormerNames(scan, table); err != nil {
		return false, err
	}
	scan.Table, scan.Def = table.ID, nil
	return o.ruled(table), nil
}
