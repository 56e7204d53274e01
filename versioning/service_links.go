package versioning

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"qis/catalog"
)

// serviceLink is a link between a table and a service's type, in whichever direction it was declared.
type serviceLink struct {
	*Link
	rows, objects end
	service       *catalog.Source
	// fromService says that Name is the field on the type, and Reverse the one on the table.
	fromService bool
}

// declareServiceLink takes a link of which either end is in a service.
func (l *linker) declareServiceLink(link *Link, from, to end) error {
	s := serviceLink{Link: link, rows: from, objects: to}
	if l.catalog.Source(from.source).Service != nil {
		s = serviceLink{Link: link, rows: to, objects: from, fromService: true}
	}
	s.service = l.catalog.Source(s.objects.source)
	switch {
	case l.catalog.Source(s.rows.source).Service != nil:
		return errors.New("both ends are in GraphQL services, which join each other by their keys: one end must be a table")
	case link.curated:
		return errors.New("a link to a GraphQL service is declared in qis.yaml")
	case link.Many && !s.fromService:
		return errors.New("many does not apply to a link to a service, whose key finds one object")
	}
	made, err := s.link()
	if err != nil {
		return err
	}
	// Only a new link must fit. Whatever its service changes later fails just the requests that follow it.
	sameEnds := func(old catalog.ServiceLink) bool {
		return old.Type == made.Type && old.Via == made.Via && old.Name == made.Name && old.Reverse == made.Reverse &&
			slices.Equal(old.Fields, made.Fields) && slices.Equal(old.Columns, made.Columns)
	}
	if i := slices.IndexFunc(s.rows.table.ServiceLinks, sameEnds); i >= 0 {
		made.Arguments = s.rows.table.ServiceLinks[i].Arguments
	} else if err := s.check(&made); err != nil {
		return err
	}
	if err := l.checkNames(s, made); err != nil {
		return err
	}
	l.serviceLinks[s.rows.table.ID] = append(l.serviceLinks[s.rows.table.ID], made)
	return nil
}

func (s serviceLink) link() (catalog.ServiceLink, error) {
	made := catalog.ServiceLink{Columns: s.rows.ids(), Source: s.service.Name, Type: s.objects.table.Published}
	for _, column := range s.objects.columns {
		if !s.objects.table.IsField(column) || catalog.IsRootType(made.Type) {
			return made, fmt.Errorf("%s.%s is not a field of an object", s.objects.table.Name, column.Name)
		}
		made.Fields = append(made.Fields, column.Name)
	}
	if s.Via != "" {
		made.Via = s.service.Service.MemberName(catalog.QueryType, s.Via)
	}
	if s.fromService {
		made.Reverse = cmp.Or(s.Name, catalog.Spell(s.rows.table.Name.Name))
		made.Name = s.Reverse
		made.OneRow = !s.Many
		return made, nil
	}
	own := s.objects.table.Name.Name
	made.Name = cmp.Or(s.Name, strings.ToLower(own[:1])+own[1:])
	made.Reverse = s.Reverse
	return made, nil
}

// check refuses a link that cannot be followed, and finds the arguments of its Via.
func (s serviceLink) check(made *catalog.ServiceLink) error {
	for _, column := range s.rows.columns {
		if !IsLinkable(column.Current().Type) && !s.Cast {
			return fmt.Errorf("%s is %s, and a link to a service joins integers, text or UUIDs: add `cast: text` to compare it as text", column.Name, column.Current().Type)
		}
	}
	isKey := func(key []string) bool {
		return len(key) == len(made.Fields) && !slices.ContainsFunc(key, func(name string) bool { return !slices.Contains(made.Fields, name) })
	}
	switch {
	case s.Via != "":
		return s.findArguments(made)
	case made.Name != "" && !slices.ContainsFunc(s.objects.table.Def.Uniques, isKey):
		return fmt.Errorf("%s of source %s has no @key of just %s: name a root field that finds one with `via`",
			s.objects.table.Name, s.service.Name, strings.Join(made.Fields, " and "))
	}
	return nil
}

// IsLinkable reports whether a column is joined to a service's field as its own type, and not as text.
func IsLinkable(t catalog.Type) bool {
	return t.Is(catalog.Int, catalog.BigInt, catalog.String, catalog.UUID)
}

func (s serviceLink) findArguments(made *catalog.ServiceLink) error {
	_, field, err := newFinder(s.service, preferOldest).column([]string{catalog.QueryType, s.Via})
	if err != nil || field.Name != s.Via {
		return fmt.Errorf("via: source %s has no root field %s", s.service.Name, s.Via)
	}
	gives := catalog.Shape(field.Def.Native)
	if gives != made.Type && gives != "["+made.Type+"]" {
		return fmt.Errorf("via: %s gives %s, and the link is to %s", s.Via, field.Def.Native, made.Type)
	}
	isList := gives != made.Type
	var fitting, required []string
	for _, column := range s.service.Table(catalog.TableName{Name: catalog.QueryType}).Columns {
		name, isArgument := strings.CutPrefix(strings.TrimSuffix(column.Name, ":)"), s.Via+"(")
		if isArgument && column.Bound() && strings.HasPrefix(column.Def.Native, "[") == isList {
			fitting = append(fitting, name)
		}
		if isArgument && column.Bound() && column.Def.NotNull {
			required = append(required, name)
		}
	}
	for _, key := range made.Fields {
		i := slices.IndexFunc(fitting, func(name string) bool { return name == key || isList && name == key+"s" })
		switch {
		case i >= 0:
			made.Arguments = append(made.Arguments, fitting[i])
		case len(made.Fields) == 1 && len(required) == 1 && slices.Contains(fitting, required[0]):
			made.Arguments = required
		case len(made.Fields) == 1 && len(fitting) == 1:
			made.Arguments = fitting
		}
	}
	leftOut := func(name string) bool { return !slices.Contains(made.Arguments, name) }
	if len(made.Arguments) != len(made.Fields) || slices.ContainsFunc(required, leftOut) || isList && len(made.Fields) > 1 {
		return fmt.Errorf("via: %s must take %s and require nothing else, or take a list of one key and give a list", s.Via, strings.Join(made.Fields, " and "))
	}
	return nil
}

func (l *linker) checkNames(s serviceLink, made catalog.ServiceLink) error {
	bare := *s.rows.table
	bare.ServiceLinks = l.serviceLinks[bare.ID]
	if made.Name != "" && fieldNamesOf(&bare).taken(made.Name) {
		return fmt.Errorf("%s already has a field %s: choose another name", bare.Published, made.Name)
	}
	isNew := !slices.ContainsFunc(s.rows.table.ServiceLinks, func(old catalog.ServiceLink) bool { return old.Type == made.Type && old.Reverse == made.Reverse })
	taken := isNew && l.draft.servicesHave(made.Type, made.Reverse)
	for _, links := range l.serviceLinks {
		taken = taken || slices.ContainsFunc(links, func(other catalog.ServiceLink) bool { return other.Type == made.Type && other.Reverse == made.Reverse })
	}
	if made.Reverse != "" && taken {
		return fmt.Errorf("%s already has a field %s: choose another name", made.Type, made.Reverse)
	}
	return nil
}

// setServiceLinks gives the table at an index those that have been declared.
func (l *linker) setServiceLinks(e *edit, i int) {
	if table := e.source.Tables[i]; !reflect.DeepEqual(table.ServiceLinks, l.serviceLinks[table.ID]) {
		e.table(i).ServiceLinks = l.serviceLinks[table.ID]
	}
}
