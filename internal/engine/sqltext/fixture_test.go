package sqltext

import (
	"strings"

	"qis/catalog"
)

// The fixture is at version 9. Its tables were captured at version 1, and changed at version 5.
const (
	beforeDrift = 3
	driftedAt   = 5
)

type fixture struct{ *catalog.Catalog }

func (f fixture) element() catalog.Element {
	f.LastID++
	return catalog.Element{ID: f.LastID, Added: 1}
}

func (f fixture) source(name string, tables ...*catalog.Table) *catalog.Source {
	source := &catalog.Source{Element: f.element(), Name: name, Tables: tables}
	f.Sources = append(f.Sources, source)
	return source
}

// table reads columns written as "name:Type", with ! for NOT NULL. A column called id is the key.
func (f fixture) table(name, columns string) *catalog.Table {
	table := &catalog.Table{Element: f.element(), Name: catalog.TableName{Name: name}}
	for _, spec := range strings.Split(columns, ", ") {
		name, typeName, _ := strings.Cut(spec, ":")
		t, err := catalog.ParseType(strings.TrimSuffix(typeName, "!"))
		if err != nil {
			panic(err)
		}
		table.Columns = append(table.Columns, &catalog.Column{
			Element: f.element(), Name: name,
			Def:    catalog.ColumnDef{Name: name, Type: t, NotNull: strings.HasSuffix(spec, "!")},
			Fields: []catalog.Field{{Name: name, Type: t, Since: catalog.Stamp{Version: 1}}},
		})
		if name == "id" {
			table.Def.Key = []string{name}
		}
	}
	return table
}

func testCatalog() *catalog.Catalog {
	f := fixture{&catalog.Catalog{Stamp: catalog.Stamp{Version: 9}}}
	archived := f.table("album", "id:Int!")
	archived.Name.Schema = "old"
	f.source("music",
		f.table("album", "id:Int!, title:String!, artist_id:Int"),
		f.table("artist", "artist_id:Int!, name:String"),
		f.table("odd.one", "Name:String, name:String, order:Int, 价格:Int, MixedCase:Int"),
		archived)
	kinds := f.table("t", "i:Int!, b:BigInt, n:Decimal, f:Float, ok:Boolean, s:String, d:Date, tm:Time, "+
		"ts:LocalDateTime, tz:DateTime, u:UUID, raw:Bytes, j:JSON, tags:[String]")
	kinds.Column("f").Def.Lossy = true
	f.source("shop", kinds, f.table("sale", "album_id:BigInt!, qty:Int"))
	f.source("loose", f.table("note", "id:Int!")).AllNullable = true
	f.source("parted", f.table("thing", "id:Int!")).Detached = true
	f.source("lab", f.driftedTables()...)
	f.Queries = []*catalog.Query{
		{Name: "byArtist", SQL: "SELECT id, title FROM music.album WHERE artist_id = :artist"},
		{Name: "typed", SQL: "SELECT :p AS p", Params: map[string]catalog.ParamSpec{"p": {Type: dateType}}},
		{Name: "oldGenes", SQL: "SELECT size FROM lab.gene", Baseline: beforeDrift},
		{Name: "ping", SQL: "SELECT * FROM pong"},
		{Name: "pong", SQL: "SELECT * FROM ping"},
		{Name: "orphan", SQL: "SELECT 1\nFROM nowhere.t"},
	}
	return f.Catalog
}

func (f fixture) driftedTables() []*catalog.Table {
	drift := catalog.Stamp{Version: driftedAt}
	gene := f.table("gene", "id:Int!, loc:String!, sym:String!, size:Int!, junk:Int, ancient:Int, symbol:String!, name:String, ID:Int")
	gene.Column("loc").Status, gene.Column("loc").Left = catalog.Removed, drift
	gene.Column("sym").Status, gene.Column("sym").Left = catalog.Renamed, drift
	junk := gene.Column("junk")
	junk.Status, junk.Left, junk.Retired = catalog.Removed, drift, driftedAt+1
	gene.Column("ancient").Status, gene.Column("ancient").Left = catalog.Removed, catalog.Stamp{Version: 2}
	size := gene.Column("size")
	size.Def.Type, size.Fields = stringType, append(size.Fields, catalog.Field{Name: "size_v2", Type: stringType, Since: drift})
	probe := f.table("probe", "id:Int!, name:String")
	for _, added := range append([]*catalog.Column{probe.Column("name")}, gene.Columns[6:]...) {
		added.Added = driftedAt
	}
	newer := f.table("sale", "id:Int!")
	newer.Added = driftedAt
	return []*catalog.Table{gene, probe, newer}
}
