package impact

import (
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/federation/published"
	"qis/internal/engine/federation/route"
	"qis/internal/engine/lower"
	"qis/versioning/repair"
)

// assessServices adds to a report what an operation selects of services, and of the tables that those link to.
func assessServices(c *catalog.Catalog, lowered *lower.Lowered, whole *repair.Report) {
	if lowered.Services == nil {
		return
	}
	include(whole, lowered.Services.Report())
	if plan, err := route.New(lowered.Services, nil); err != nil {
		whole.Errors = append(whole.Errors, err)
	} else {
		whole.Errors = append(whole.Errors, plan.Errors...)
	}
	for _, rows := range lowered.LinkedRows {
		_, report := Assess(c, rows.Root, rows.Slots)
		include(whole, report)
	}
}

func include(whole, part *repair.Report) {
	whole.Uses = append(whole.Uses, part.Uses...)
	whole.Errors = append(whole.Errors, part.Errors...)
	whole.Notices = append(whole.Notices, part.Notices...)
	whole.Repairs = append(whole.Repairs, part.Repairs...)
}

// gradeServiceLink finds whether both ends still have what a link joins by.
func gradeServiceLink(c *catalog.Catalog, source *catalog.Source, table *catalog.Table, link catalog.ServiceLink) *Dependent {
	d := &Dependent{Kind: LinkDependent, Name: table.Published + "." + link.Name, Grade: repair.OK}
	if link.Name == "" {
		d.Name = link.Type + "." + link.Reverse
	}
	fail := func(reason string) {
		d.Grade = repair.Broken
		d.Reasons = append(d.Reasons, reason)
	}
	for _, id := range link.Columns {
		use := repair.Use{Source: source, Table: table, Column: table.ColumnByID(id), Role: repair.Join}
		d.Uses = append(d.Uses, use)
		if use.Lost() || isWithheld(use) {
			fail("source " + source.Name + " no longer gives a column that it joins on")
		}
	}
	api := published.Of(c)
	need := func(typeName, field string) {
		binding := api.Binding(typeName, field)
		if binding == nil || binding.Field == nil || binding.Renamed() {
			fail("no service gives " + typeName + "." + field + " any longer")
		}
		for i := 0; binding != nil && i < len(binding.Uses); i++ {
			use := binding.Uses[i]
			use.Role = repair.Join
			d.Uses = append(d.Uses, use)
		}
	}
	for _, field := range link.Fields {
		need(link.Type, field)
	}
	if link.Via != "" {
		need(catalog.QueryType, link.Via)
	} else if link.Name != "" && !hasKey(c, link) {
		fail("no subgraph finds a " + link.Type + " by " + strings.Join(link.Fields, " and ") + " any longer")
	}
	return d
}

func hasKey(c *catalog.Catalog, link catalog.ServiceLink) bool {
	isKey := func(key []string) bool {
		return slices.Equal(slices.Sorted(slices.Values(key)), slices.Sorted(slices.Values(link.Fields)))
	}
	return slices.ContainsFunc(c.Services(), func(source *catalog.Source) bool {
		return slices.ContainsFunc(source.Tables, func(t *catalog.Table) bool {
			return t.Published == link.Type && t.Bound() && slices.ContainsFunc(t.Def.Uniques, isKey)
		})
	})
}
