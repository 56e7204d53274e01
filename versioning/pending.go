package versioning

import (
	"errors"

	"qis/catalog"
)

type SourceOptions struct {
	Prefix                 *string
	AllNullable, CodePoint bool
	Names                  map[string]string
	Types                  map[string]catalog.Type
	Keys                   map[string][]string
	Place                  string
}
type Link struct {
	From, To      []string
	Name, Reverse string
	Cast, Many    bool
	Place         string
}
type Proposal struct {
	From, To string
	Evidence Evidence
	Score    float64
}
type Evidence struct {
	SamePosition, SameType bool
	NameSimilarity         float64
	ValueOverlap           *float64
}
type rootNames map[string]struct{}

var errPending = errors.ErrUnsupported

func (d *Draft) rootNames() rootNames     { return nil }
func (rootNames) claimQuery(string) error { return errPending }
func (d *Draft) Capture(name string, options SourceOptions, schema *catalog.Schema) error {
	return errPending
}
func (d *Draft) SetLinks(links []Link, configured []string) error            { return errPending }
func (d *Draft) ConfirmRename(source, from, to string) error                 { return errPending }
func (d *Draft) Restore(source, element, sql string) error                   { return errPending }
func (d *Draft) Retire(source, element string) error                         { return errPending }
func (d *Draft) Deprecate(source, element, reason string) error              { return errPending }
func (d *Draft) Annotate(source, element string, a catalog.Annotation) error { return errPending }
func (d *Draft) RemoveAnnotation(source, element string, index int) error    { return errPending }
func Captured(source *catalog.Source) *catalog.Schema                        { return nil }
func Resolve(c *catalog.Catalog, source, element string) (*catalog.Table, *catalog.Column, error) {
	return nil, nil, errPending
}
func Proposals(source *catalog.Source) []Proposal { return nil }
