package versioning

import (
	"slices"

	"qis/catalog"
)

// publishArguments names the inputs that are new, or of a new type. Only a table's first are required, so that old requests stay valid.
func (c *capture) publishArguments(i int) {
	for _, input := range c.source.Tables[i].Def.Inputs {
		table := c.source.Tables[i]
		argument := catalog.Argument{Input: input.Name, Published: input.Name, Type: input.Type, Required: !input.Optional && i >= len(c.before.Tables)}
		switch current := table.ArgumentAt(input.Name, catalog.Present); {
		case current == nil:
		case current.Type == input.Type:
			continue
		default:
			argument.Published += "_" + input.Type.Kind.String()
			argument.Since = c.draft.stamp.Version
		}
		argument.Published = catalog.FreeName(argument.Published, input.Name, func(name string) bool {
			return slices.ContainsFunc(table.Arguments, func(a catalog.Argument) bool { return a.Published == name })
		})
		c.table(i).Arguments = appended(table.Arguments, argument)
	}

	for at, argument := range c.source.Tables[i].Arguments {
		input := c.source.Tables[i].Def.Input(argument.Input)
		if argument.Required && (input == nil || input.Optional || input.Type != argument.Type) {
			table := c.table(i)
			table.Arguments = slices.Clone(table.Arguments)
			table.Arguments[at].Required = false
		}
	}
}

// publishArbiters names the unique constraints that upserts can newly act on.
func (c *capture) publishArbiters(i int) {
	for _, constraint := range c.source.Tables[i].Def.Constraints {
		table := c.source.Tables[i]
		columns, found := endByName(c.source.Name, table, constraint.Columns)
		if !constraint.Arbiter || !found {
			continue
		}
		serves := func(a catalog.Arbiter) bool {
			current := table.ConstraintOf(a)
			return current != nil && slices.Equal(current.Columns, constraint.Columns)
		}
		taken := func(name string) bool {
			reserved := name != enumValue(name)
			return reserved || slices.ContainsFunc(table.Arbiters, func(a catalog.Arbiter) bool { return a.Name == name })
		}
		// One that has been renamed gets its new name too.
		if slices.ContainsFunc(table.Arbiters, serves) && (taken(constraint.Name) || !catalog.Legal(constraint.Name)) {
			continue
		}
		name := catalog.FreeName(constraint.Name, columns.key().columns, taken)
		c.table(i).Arbiters = appended(table.Arbiters, catalog.Arbiter{Name: name, Columns: columns.ids()})
	}
}

// inputDeltas reports how the inputs of a table have changed.
func (d *differ) inputDeltas(s succession) {
	for _, old := range s.old.Def.Inputs {
		switch now := s.live.Def.Input(old.Name); {
		case now == nil:
			d.tableDelta(Arguments, s.live, old.Name, "", "no longer takes the argument "+old.Name)
		case now.Type != old.Type:
			d.tableDelta(Arguments, s.live, old.Type.String(), now.Type.String(), "now takes its argument "+old.Name+" as "+now.Type.String())
		case now.Optional != old.Optional && !now.Optional:
			d.tableDelta(Arguments, s.live, "", old.Name, "now needs its argument "+old.Name)
		}
	}
	for _, now := range s.live.Def.Inputs {
		if s.old.Def.Input(now.Name) == nil {
			d.tableDelta(Arguments, s.live, "", now.Name, "has the new argument "+now.Name)
		}
	}
}

func returnsTable(def catalog.TableDef) bool { return def.Routine.Returns != catalog.TableName{} }
