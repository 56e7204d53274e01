package selection

import (
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/compose"
	"qis/internal/engine/federation/published"
	"qis/query"
	"qis/versioning/repair"
)

// Request is one selection of a field by a client.
type Request struct {
	API     *published.API
	Binding *published.Binding
	*ast.Field
	// Variables have the structure of those that the operation will run with.
	Variables   map[string]any
	OnInterface bool
	// Sub builds what is selected within, if the field still has a value.
	Sub func() *Set
}

// Served fits a client's field to the graph: it follows a rename, and declares or refuses what has been lost.
func (b *Builder) Served(r Request) *Field {
	binding := r.Binding
	f := Field{Alias: r.Alias, Type: binding.Definition.Type, Binding: binding, Def: binding.Field, OnInterface: r.OnInterface}
	if f.Def == nil {
		f.Key = b.Keys.Of(r.Alias, "lost")
		f.Notice = loss(binding)
		if binding.Type == catalog.MutationType || binding.Type == catalog.SubscriptionType { // a null would say that it had been done
			f.Err, f.Notice = Obsolete(binding.String(), "%s", f.Notice.Message), nil
		}
		return b.Field(f)
	}
	var err error
	f.Arguments, err = b.fitArguments(r)
	if err != nil {
		f.Err = Obsolete(binding.String(), "%s cannot be asked for as it is written: %v", binding, err)
		for _, given := range r.Arguments { // they are kept to say what the field uses
			f.Arguments = append(f.Arguments, &Argument{Name: given.Name, Uses: binding.ArgumentUses[given.Name], value: given.Value})
		}
	}
	shape := ""
	switch target := r.API.Type(f.Type.Name()); {
	case f.Type.Name() == catalog.QueryType, target != nil && target.IsCompositeType():
		f.Sub = r.Sub()
		shape = "object"
	case target != nil && target.Kind == ast.Enum:
		f.Values = map[string]bool{}
		for _, value := range target.EnumValues {
			f.Values[value.Name] = true
		}
	}
	f.Key = b.Keys.Of(r.Alias, f.Def.Name, signature(f.Arguments), shape)
	return b.Field(f)
}

// Obsolete is the error of a field that needs what a service has dropped.
func Obsolete(element, format string, args ...any) *query.Error {
	return &query.Error{Code: query.QueryObsolete, Element: element, Message: fmt.Sprintf(format, args...)}
}

func loss(binding *published.Binding) *query.Notice {
	if binding.Retyped {
		return &query.Notice{
			Code: query.ValueUnconvertible, Element: binding.String(),
			Message: fmt.Sprintf("field %s has changed to a type that %s cannot show", binding, binding.Definition.Type),
		}
	}
	return &query.Notice{
		Code: query.ElementRemoved, Element: binding.String(),
		Message: fmt.Sprintf("field %s was removed from source %s", binding, binding.Uses[0].Source.Name),
	}
}

// fitArguments keeps those that are given, and sees that the graph still takes them and needs no others.
func (b *Builder) fitArguments(r Request) (arguments []*Argument, _ error) {
	definitions := r.Binding.Field.Arguments
	has := func(name string) bool {
		return slices.ContainsFunc(arguments, func(a *Argument) bool { return a.Name == name })
	}
	for _, given := range r.Arguments {
		if _, present := valueOf(given.Value, r.Variables); !present {
			continue
		}
		name := r.API.ArgumentName(r.Binding, given.Name)
		wanted := definitions.ForName(name)
		switch {
		case wanted == nil || r.Binding.Definition.Arguments.ForName(given.Name) == nil:
			return nil, fmt.Errorf("the argument %s was removed", given.Name)
		case has(name):
			return nil, fmt.Errorf("two versions of the argument %s are given", name)
		}
		argument := b.argument(Argument{
			Name: name, Uses: r.Binding.ArgumentUses[given.Name], value: given.Value, api: r.API,
			published: r.Binding.Definition.Arguments.ForName(given.Name).Type, wanted: wanted.Type,
		})
		if _, err := argument.Append(nil, r.Variables); err != nil {
			return nil, fmt.Errorf("the argument %s: %w", given.Name, err)
		}
		arguments = append(arguments, argument)
	}
	for _, wanted := range definitions {
		if compose.Required(wanted) && !has(wanted.Name) {
			return nil, fmt.Errorf("the argument %s is now required", wanted.Name)
		}
	}
	return arguments, nil
}

// Walk visits each field once, and goes into those for which visit is true.
func (o *Operation) Walk(visit func(*Field) bool) {
	seen := map[int]bool{}
	var walk func(*Set)
	walk = func(set *Set) {
		if set == nil || seen[set.id] {
			return
		}
		seen[set.id] = true
		for _, c := range append([]*Case{set.Own}, set.Cases...) {
			for _, field := range c.Fields {
				if !seen[field.id] {
					seen[field.id] = true
					if visit(field) {
						walk(field.Sub)
					}
				}
			}
		}
	}
	walk(o.Root)
}

// Report says what the operation uses of services, and how it has fared.
func (o *Operation) Report() *repair.Report {
	report := &repair.Report{}
	o.Walk(func(f *Field) bool {
		if f.Binding != nil {
			report.Uses = append(report.Uses, f.Binding.Uses...)
			report.Repairs = append(report.Repairs, repairsOf(f.Binding)...)
		}
		for _, argument := range f.Arguments {
			for _, use := range argument.Uses {
				use.Role = repair.Filter
				report.Uses = append(report.Uses, use)
			}
		}
		switch {
		case f.Err != nil:
			report.Errors = append(report.Errors, f.Err)
		case f.Notice != nil && !slices.Contains(report.Notices, *f.Notice):
			report.Notices = append(report.Notices, *f.Notice)
		}
		return f.Asked()
	})
	slices.Sort(report.Repairs)
	report.Repairs = slices.Compact(report.Repairs)
	return report
}

func repairsOf(binding *published.Binding) (repairs []string) {
	if binding.Renamed() {
		repairs = append(repairs, fmt.Sprintf("field %s is now %s", binding, binding.Field.Name))
	}
	if binding.Converted {
		repairs = append(repairs, fmt.Sprintf("field %s is converted from %s", binding, binding.Field.Type.Name()))
	}
	return repairs
}
