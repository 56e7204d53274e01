package sqltext

import (
	"cmp"
	"maps"
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// parameter is what is known so far of a :name.
type parameter struct {
	Parameter
	index int
	at    syntax.Position
	// A declared parameter keeps its type. So does a pinned one, which has a use that takes only an Int.
	declared, pinned bool
	used             bool
	// suggested is the type to take if no use tells one.
	suggested catalog.Type
}

func (p *parameter) expr() query.Expr { return query.Param{Index: p.index, Of: p.Type, IsSet: p.IsSet} }

func (p *parameter) canBeSet() bool { return p.IsSet || !p.declared }

func (p *parameter) suggest(t catalog.Type) {
	if !known(p.suggested) {
		p.suggested = t
	}
}

// parameters outlives the passes over a text, each of which may learn more.
type parameters struct {
	byName  map[string]*parameter
	ordered []*parameter
	// declarations holds the first type, default and description declared for each name: the outermost query's win.
	declarations map[string]catalog.ParamSpec
	// changed is set when a type is learnt, which makes the current pass out of date.
	changed bool
}

func (ps *parameters) add(name string, at syntax.Position) {
	if ps.byName[name] == nil {
		ps.byName[name] = &parameter{Parameter: Parameter{Name: name}, index: len(ps.ordered), at: at}
		ps.ordered = append(ps.ordered, ps.byName[name])
	}
}

func (ps *parameters) declare(specs map[string]catalog.ParamSpec) {
	for name, spec := range specs {
		first := ps.declarations[name]
		ps.declarations[name] = catalog.ParamSpec{
			Type:        cmp.Or(first.Type, spec.Type),
			Default:     cmp.Or(first.Default, spec.Default),
			Description: cmp.Or(first.Description, spec.Description),
		}
	}
	for _, p := range ps.ordered {
		p.Spec = ps.declarations[p.Name]
		if t := p.Spec.Type; known(t) && !p.declared {
			p.Type, p.IsSet, p.declared = t.Kind.Type(), t.List, true
			ps.changed = ps.changed || p.used
		}
	}
}

// use finds a parameter for a place that takes a list or a single value.
func (ps *parameters) use(parsed *syntax.Placeholder, asSet bool) *parameter {
	p := ps.byName[parsed.Name]
	if p.declared && p.IsSet && !p.used && !asSet { // a declared list can be one value too
		p.IsSet = false
		p.Type.List = true
	}
	if (p.used || p.declared) && p.IsSet != asSet {
		panic(parsed.Errorf("the parameter :%[1]s cannot be both a single value and the list of IN (:%[1]s)", p.Name))
	}
	p.used, p.IsSet = true, asSet
	return p
}

// tell records the type of a use. A parameter takes the widest of them.
func (ps *parameters) tell(p *parameter, t catalog.Type, at syntax.Position) {
	if p.declared || !known(t) {
		return
	}
	if known(p.Type) {
		common, ok := catalog.Common(p.Type, t)
		if !ok {
			panic(at.Errorf("the parameter :%s is used as %s here and as %s elsewhere", p.Name, t, p.Type))
		}
		t = common
	}
	if t != p.Type && !p.pinned {
		p.Type, ps.changed = t, true
	}
}

// pin makes a numeric parameter an Int for good.
func (ps *parameters) pin(p *parameter) {
	if !p.declared {
		ps.changed = ps.changed || p.Type != intType
		p.Type, p.pinned = intType, true
	}
}

// guess gives the parameters that no use has typed their suggested types, and reports whether there were any.
func (ps *parameters) guess() bool {
	guessed := only(ps.ordered, func(p *parameter) bool { return !known(p.Type) && known(p.suggested) })
	for _, p := range guessed {
		p.Type = p.suggested
	}
	return len(guessed) > 0
}

// list gives the parameters once all is known.
func (ps *parameters) list(declared map[string]catalog.ParamSpec) []Parameter {
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		if ps.byName[name] == nil {
			hint := syntax.DidYouMean(name, slices.Sorted(maps.Keys(ps.byName)))
			panic(syntax.Start.Errorf("the parameter %s is declared, but the SQL has no :%s%s", name, name, hint))
		}
	}
	return each(ps.ordered, func(p *parameter) Parameter {
		if !known(p.Type) {
			panic(p.at.Errorf("nothing tells the type of the parameter :%[1]s: declare it, or write CAST(:%[1]s AS type)", p.Name))
		}
		return p.Parameter
	})
}
