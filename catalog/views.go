package catalog

// ViewSource names the source whose tables are the integrated views. No connector stands behind it.
const ViewSource = "qis.views"

// SourcesColumn is the column of a merge that lists the inputs which gave each row.
const SourcesColumn = "_sources"

// View is the definition of an integrated view. One of SQL, Merge, Tables and Unpivot is set.
type View struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Key         []string `json:"key,omitempty"`
	SQL         string   `json:"sql,omitempty"`
	// Merge lists the inputs to merge on Key. Reconcile gives a column a rule, or a SQL expression.
	Merge     []string          `json:"merge,omitempty"`
	Reconcile map[string]string `json:"reconcile,omitempty"`
	// Tables lists patterns of tables to unite. Each table's name goes in the column NameAs.
	Tables []string `json:"tables,omitempty"`
	// Unpivot is a table whose columns, other than Keep, become rows of NameAs and ValueAs.
	Unpivot string   `json:"unpivot,omitempty"`
	Keep    []string `json:"keep,omitempty"`
	NameAs  string   `json:"nameAs,omitempty"`
	ValueAs string   `json:"valueAs,omitempty"`
	// Baseline is the catalog version that the definition was first bound to, as for a Query.
	Baseline int `json:"baseline"`
}

// Function is a named SQL expression over Args.
type Function struct {
	Args []string `json:"args,omitempty"`
	SQL  string   `json:"sql"`
	// Inverse undoes a function of one argument.
	Inverse string `json:"inverse,omitempty"`
}

// HoldsViews reports whether this is the ViewSource.
func (s *Source) HoldsViews() bool { return s.Name == ViewSource }

// Views lists the views that are being served.
func (c *Catalog) Views() []*Table {
	var views []*Table
	if source := c.Source(ViewSource); source != nil {
		for _, table := range source.Tables {
			if table.Status == Live {
				views = append(views, table)
			}
		}
	}
	return views
}

// View finds a view that is being served.
func (c *Catalog) View(name string) *Table {
	return find(c.Views(), func(t *Table) bool { return t.Name.Name == name })
}

// Functions holds the functions of qis.yaml, by their names in lower case.
func (c *Catalog) Functions() map[string]Function {
	if source := c.Source(ViewSource); source != nil {
		return source.Functions
	}
	return nil
}
