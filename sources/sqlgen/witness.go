package sqlgen

import "qis/catalog"

// Witnessing is a Dialect whose database tells of a changed type only in the types of a result.
type Witnessing interface {
	// Witness is a null of the type that a column has when the statement runs.
	Witness(table *catalog.TableDef, column *catalog.ColumnDef) string
}

// maxItems keeps witnesses from making a result wider than databases allow.
const maxItems = 1600

// witnesses covers the columns whose type would otherwise be hidden: by a cast, or by use in a condition alone.
func (g *generator) witnesses(terms []Term, items []string) (witnesses []Term) {
	dialect, ok := g.dialect.(Witnessing)
	if !ok {
		return nil
	}
	shown := map[*catalog.ColumnDef]bool{}
	for i, term := range terms {
		shown[term.Stored] = shown[term.Stored] || items[i] == term.SQL
	}
	for _, scan := range g.scans {
		for _, column := range scan.Columns {
			stored := !scan.Def.IsRoutine() && column.Def.Routine == catalog.TableName{}
			if stored && !shown[column.Def] && len(items)+len(witnesses) < maxItems {
				shown[column.Def] = true
				witnesses = append(witnesses, Term{SQL: dialect.Witness(scan.Def, column.Def), Type: column.Def.Type, Stored: column.Def})
			}
		}
	}
	return witnesses
}
