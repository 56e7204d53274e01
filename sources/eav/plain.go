package eav

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

func plainOrigin(name string) string { return "table " + strconv.Quote(name) }

// candidate is an attribute of the plain form.
type candidate struct {
	id, name string
	basis    *metadataRow
}

func (c candidate) origin() string {
	if c.basis == nil {
		return ""
	}
	return "attribute " + c.basis.id()
}

func (b *builder) plain(ctx context.Context, options Plain, types map[string]catalog.Type) error {
	f := b.finder(plainOrigin(options.Name))
	s := f.store(options.Facts)
	p := b.entities(f, options, s)
	var names *metadata
	if options.Attributes != nil {
		names = f.metadata(*options.Attributes)
	}
	if f.err != nil {
		return f.err
	}
	if taken := b.captured.Table(p.Name); taken != nil && taken != p.rows && taken != s.table {
		return faultf("the source has a table of that name already: choose another")
	}
	p.attributes = names
	counts, err := b.census(ctx, s)
	if err != nil {
		return err
	}
	candidates, err := b.candidates(ctx, options, s, names, counts)
	if err != nil {
		return err
	}
	found, err := b.survey(ctx, s, candidates, counts, b.last.surveys[options.Name])
	if err != nil {
		return err
	}
	b.surveys[options.Name] = found
	before := b.before(p)
	for _, c := range candidates {
		p.addSurveyed(s, c, found[c.id], before, types[query.ElementName(p.Name, c.name)])
	}
	if p.Name == s.table.Name && p.rows != s.table || p.Name == p.rows.Name && p.repeats {
		b.hidden[p.Name] = true // so that no foreign key to the facts is taken for one to the entities
	}
	p.inheritKeys(b.hidden)
	b.add(p, f)
	return nil
}

// entities starts a table of the plain form, with all its columns but the attributes.
func (b *builder) entities(f *finder, options Plain, s *store) *pivot {
	p := newPivot(catalog.TableName{Name: options.Name}, plainOrigin(options.Name), s.table, s.entity)
	p.repeats = options.Entities == nil
	if !p.repeats {
		table, key := f.table(options.Entities.Table), options.Entities.Key
		if key == nil {
			key = table.Key
			if key == nil {
				f.fail(faultf("%s has no primary key: give its key under entities", table.given))
			}
		}
		p.rows, p.key, p.Comment = table.CapturedTable, f.columns(table, key), table.Comment
		f.match(s, table, p.key)
	}
	for i, c := range p.key {
		if def := p.addOwn(c.Name, c, "key "+strconv.Itoa(i)); p.repeats {
			def.NotNull, def.Lossy = true, c.Lossy && !c.needsFit
			p.Key = append(p.Key, c.Name)
		}
	}
	if !p.repeats {
		p.addOwnRest(b.inner)
	}
	return p
}

// candidates lists the attributes to serve: those that the metadata names, or else those that have facts.
func (b *builder) candidates(ctx context.Context, options Plain, s *store, names *metadata, counts map[string]int64) ([]candidate, error) {
	var all []candidate
	if names == nil {
		for _, id := range slices.Sorted(maps.Keys(counts)) {
			all = append(all, candidate{id: id, name: id})
		}
	} else {
		rows, err := b.readMetadata(ctx, names)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if id, ok := idIn(s.attribute, row.id()); ok {
				all = append(all, candidate{id, row.name(), &row})
			}
		}
	}
	all = slices.DeleteFunc(all, func(c candidate) bool {
		if c.name == "" && options.Only == nil {
			b.problem("eav: %s: the facts whose %s is empty are not served", options.Name, s.attribute.Name)
		}
		return c.name == "" || options.Only != nil && !slices.Contains(options.Only, c.name) && !slices.Contains(options.Only, c.id)
	})
	if len(all) > maxAttributes {
		return nil, &fault{passing: true, message: s.attribute.Name + " holds more than " + strconv.Itoa(maxAttributes) +
			" attributes: list those to serve under only"}
	}
	return all, nil
}

// addSurveyed serves an attribute with the type that is declared, if it can have that, or else one that
// holds both what it was and what was found.
func (p *pivot) addSurveyed(s *store, c candidate, found *survey, before *catalog.CapturedTable, declared catalog.Type) {
	def := catalog.ColumnDef{Origin: c.origin(), Sample: catalog.NewSample(found.sample)}
	var was catalog.Type
	for _, old := range before.Columns {
		if old.Origin == def.Origin && (def.Origin != "" || old.Name == c.name) {
			was = old.Type
		}
	}
	a := &attribute{store: s, id: c.id, of: s.value.Type, countFound: true, basis: c.basis}
	a.witness.Store(&found.witness)
	switch text := a.of.Is(catalog.String); {
	case !text:
	case declared.Kind == catalog.String, scalar.PlainPattern(declared.Kind) != "":
		a.of.Kind = declared.Kind
	case found.count == 0 && was.Kind == 0:
		return // its first value will show its type
	default:
		a.of.Kind, a.kindFound = wider(was.Kind, found.kind), true
		if a.of.Kind == 0 {
			a.of.Kind = catalog.String
		}
	}
	a.of.List = found.many || was.List
	if declared.Kind == a.of.Kind {
		a.of.List, a.countFound = declared.List, false
	}
	if c.basis != nil {
		def.Comment = c.basis.description
	}
	p.addAttribute(a, c.name, "_attribute", def)
}
