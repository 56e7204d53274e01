package eav

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
)

const (
	// originMark starts the Origin of each pivoted table.
	originMark = "eav "
	epochMark  = " with eav"
	// maxAttributes stops a column that is not one of attributes from becoming a vast table.
	maxAttributes = 5000
)

func pivoted(table *catalog.CapturedTable) bool { return strings.HasPrefix(table.Origin, originMark) }

func innerEpoch(epoch string) string { return strings.TrimSuffix(epoch, epochMark) }

// fault is a reason why some tables cannot be pivoted. It stops no others.
type fault struct {
	message string
	// passing is set where a table exists but cannot be read now, so that what is made of it is not dropped.
	passing bool
}

func (f *fault) Error() string { return f.message }

func faultf(format string, args ...any) *fault { return &fault{message: fmt.Sprintf(format, args...)} }

// builder makes a model.
type builder struct {
	*model
	previous *catalog.Schema
	last     model
	made     []*pivot
	hidden   map[catalog.TableName]bool
}

// build surveys anew all the attributes but those of the last model whose facts are as many as they were.
func build(ctx context.Context, in inner, options Options, previous *catalog.Schema, last model) (*model, error) {
	if previous == nil {
		previous = &catalog.Schema{}
	}
	b := &builder{previous: previous, last: last, hidden: map[catalog.TableName]bool{}, model: &model{
		inner: in, pivots: map[catalog.TableName]*pivot{}, surveys: map[string]surveys{}, finders: map[string]*finder{},
		schema: &catalog.Schema{Epoch: in.captured.Epoch + epochMark, Problems: slices.Clone(in.captured.Problems),
			Questions: in.captured.Questions, PassedOver: in.captured.PassedOver, Copied: in.captured.Copied, Costly: in.captured.Costly, Mappings: in.captured.Mappings},
	}}
	for _, plain := range options.Plain {
		if err := b.contain("eav: "+plain.Name, originMark+plainOrigin(plain.Name), b.plain(ctx, plain, options.Types)); err != nil {
			return nil, err
		}
	}
	if options.Classes != nil {
		if err := b.contain("eav", originMark+classOrigin, b.classes(ctx, *options.Classes)); err != nil {
			return nil, err
		}
	}
	b.assemble()
	return b.model, nil
}

// contain makes a problem of a fault in the tables whose Origin has a prefix, and returns any other error.
func (b *builder) contain(what, prefix string, err error) error {
	f, ok := errors.AsType[*fault](err)
	if !ok {
		return err
	}
	b.problem("%s: %s", what, f.message)
	for _, table := range b.previous.Tables {
		if f.passing && strings.HasPrefix(table.Origin, prefix) {
			b.schema.Report(table.Name, "%s cannot be pivoted now", table.Name)
		}
	}
	return nil
}

func (b *builder) problem(format string, args ...any) {
	b.schema.Report(catalog.TableName{}, format, args...)
}

// add serves a table, which remembers what the names in its options stood for.
func (b *builder) add(p *pivot, f *finder) {
	p.Columns[0].Reading = f.memory()
	b.pivots[p.Name] = p
	b.made = append(b.made, p)
	for _, table := range f.tables { // its rows are in doubt where theirs are
		if read := b.captured.Table(table); read != nil && read.Question.Message != "" {
			p.Question = catalog.Question{Message: "is pivoted from " + table.String() + ", which " + read.Question.Message}
		}
	}
	for _, problem := range b.captured.Problems {
		if problem.Stale && slices.Contains(f.tables, problem.Table) {
			b.schema.Problems = append(b.schema.Problems, catalog.Problem{Table: p.Name, Message: problem.Message, Stale: true})
		}
	}
}

// before is a table as it was last served, or an empty one.
func (b *builder) before(p *pivot) *catalog.CapturedTable {
	for _, table := range b.previous.Tables {
		if table.Origin == p.Origin {
			return table
		}
	}
	return &catalog.CapturedTable{}
}

func (b *builder) assemble() {
	for _, table := range b.captured.Tables {
		if b.hidden[table.Name] || b.pivots[table.Name] != nil {
			continue
		}
		toHidden := func(key catalog.ForeignKey) bool { return b.hidden[key.Target] }
		if slices.ContainsFunc(table.ForeignKeys, toHidden) {
			copied := *table
			copied.ForeignKeys = slices.DeleteFunc(slices.Clone(table.ForeignKeys), toHidden)
			table = &copied
		}
		b.schema.Tables = append(b.schema.Tables, table)
	}
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	for _, p := range b.made {
		b.schema.Tables = append(b.schema.Tables, &p.CapturedTable)
		_ = encoder.Encode([]any{p.TableDef, p.basis})
		for _, def := range p.Columns {
			def.Sample = ""
			_ = encoder.Encode(def)
			if p.own[def.Name] == nil {
				_ = encoder.Encode([]any{p.fields[def.Name].id, p.fields[def.Name].basis})
			}
		}
	}
	_ = encoder.Encode(b.schema.Problems)
	b.schema.Fingerprint = fmt.Sprintf("%s with %x", b.captured.Fingerprint, hash.Sum(nil)[:12])
}
