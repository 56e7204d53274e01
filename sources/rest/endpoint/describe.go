package endpoint

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	"qis/catalog"
	"qis/sources/rest/openapi"
	"qis/sources/rest/paging"
	"qis/sources/rest/shape"
)

// describe completes an endpoint from its operation. lookup, which may be nil, is the operation one {hole} below it.
func (c Choice) describe(e *Endpoint, operation, lookup *openapi.Operation, hasPaging bool) error {
	e.Comment = operation.Summary
	shown := pagingShownBy(operation)
	if err := e.takeRows(operation.Answer, shown.any()); err != nil {
		return err
	}
	switch {
	case hasPaging:
	case c.Paging != nil && shown.any():
		e.Paging = *c.Paging
	default:
		var err error
		if e.Paging, err = shown.paging(e, operation); err != nil {
			return err
		}
	}
	if err := c.takeInputs(e, operation); err != nil {
		return err
	}
	if lookup != nil && e.Lookup == nil {
		c.takeLookup(e, lookup)
	}
	e.takeFilters(operation)
	return nil
}

func (e *Endpoint) takeRows(answer *shape.Shape, paged bool) error {
	var path shape.Path
	if e.Rows == nil {
		var err error
		path, err = e.FindRows(answer)
		isTable := e.Name != "" || err == nil && e.isEnvelope(answer, path, paged) || errors.Is(err, errManyLists) && paged
		if !isTable {
			return errNoList
		}
		if err != nil {
			return err
		}
	} else if e.Rows.Place != "" {
		path = strings.Split(e.Rows.Place, ".")
	}
	list := answer.At(path)
	if list == nil || !list.ListsObjects() {
		return errNoList
	}
	e.Rows = &paging.Rows{Place: path.String(), Optional: len(path) > 0 && !list.Required}
	e.Shape = list.Item
	return nil
}

func (c Choice) takeInputs(e *Endpoint, operation *openapi.Operation) error {
	documentedHoles := holesOf(operation.Path)
	for _, p := range operation.Parameters {
		inputType, passable := typeOf(p)
		var input *Input
		switch i := slices.IndexFunc(e.Inputs, func(input Input) bool { return input.Parameter == p.Name }); {
		case p.In == "path" && slices.Contains(documentedHoles, p.Name):
			input = e.input(holesOf(e.Path)[slices.Index(documentedHoles, p.Name)])
		case p.In == "query" && i >= 0:
			input = &e.Inputs[i]
		case !p.Required, p.In == "path", c.Supplied(p.Name), p.In == "query" && e.Fixes(p.Name), p.In == "cookie" && c.Supplied("Cookie"):
			continue
		case p.In != "query":
			return fmt.Errorf("it needs the %s %s: give that under headers", p.In, p.Name)
		case !passable || e.input(p.Name) != nil:
			return fmt.Errorf("qis cannot pass its required parameter %s: give that a value in the path of an entry of endpoints", p.Name)
		default:
			e.Inputs = append(e.Inputs, Input{Name: p.Name, Parameter: p.Name})
			input = &e.Inputs[len(e.Inputs)-1]
		}
		input.Type = inputType
		if inputType.List {
			input.Separator = p.Separator
		}
	}
	return nil
}

// typeOf is false for a parameter that is an object.
func typeOf(p openapi.Parameter) (catalog.Type, bool) {
	item := p.Shape
	if p.Form == shape.List {
		item = p.Item
	}
	t := catalog.Type{Kind: item.Type.Kind, List: p.Form == shape.List}
	if t.Kind == 0 || t.Kind == catalog.JSON || t.Kind == catalog.Bytes {
		t.Kind = catalog.String
	}
	return t, item.Form == shape.Scalar || item.Form == shape.Unseen
}

// keyHole stands for the key in the path of a documented lookup, where no input can have its name.
const keyHole = "the key"

// takeLookup leaves a list alone whose query may narrow it, since a lookup would find the rows that it leaves out.
func (c Choice) takeLookup(e *Endpoint, lookup *openapi.Operation) {
	row := rowOf(lookup)
	needsMore := slices.ContainsFunc(lookup.Parameters, func(p openapi.Parameter) bool { return p.Required && p.In != "path" && !c.Supplied(p.Name) })
	if row == nil || needsMore || pagingShownBy(lookup).any() { // with pages, one answer has only a part of the row
		return
	}
	holes := holesOf(lookup.Path)
	key := keyMember(row, holes[len(holes)-1], Names(e.Path)[0])
	if key == nil || e.Shape.Member(key.Name) == nil || e.Shape.Member(key.Name).Form != shape.Scalar || e.Key != nil && !slices.Equal(e.Key, []string{key.Name}) {
		return
	}
	e.Key = []string{key.Name}
	if len(e.Fixed) > 0 || slices.ContainsFunc(e.Inputs, func(input Input) bool { return input.Parameter != "" }) {
		return
	}
	ending := lookup.Path[strings.LastIndex(lookup.Path, "}")+1:]
	stem := strings.TrimSuffix(strings.TrimSuffix(e.Path, "/"), ".json")
	e.Lookup = &Lookup{Path: stem + "/{" + keyHole + "}" + ending, Holes: []string{keyHole}, Shape: row}
}

// rowOf is the object that a lookup gives, without its envelope, or nil.
func rowOf(lookup *openapi.Operation) *shape.Shape {
	answer := lookup.Answer
	if answer == nil || answer.Form != shape.Object {
		return nil
	}
	objects := slices.DeleteFunc(slices.Clone(answer.Members), func(member *shape.Shape) bool { return member.Form != shape.Object })
	if data := answer.Member("data"); answer.Member("id") == nil && slices.Contains(objects, data) && data.Member("id") != nil {
		return data
	}
	if len(answer.Members) == 1 && len(objects) == 1 {
		return objects[0]
	}
	return answer
}

// keyMember finds the member that a hole stands for: {id} and {petId} are both the id of one of the pets, but {username} is not the name of a user.
func keyMember(row *shape.Shape, hole, collection string) *shape.Shape {
	thing := paging.Word(inflection.Singular(collection))
	var found *shape.Shape
	for _, member := range row.Members {
		owner, endsInName := strings.CutSuffix(paging.Word(hole), paging.Word(member.Name))
		switch {
		case !endsInName || member.Form != shape.Scalar || member.Type.Is(catalog.JSON):
		case owner == "":
			return member
		case member.Name != "id" && strings.HasSuffix(hole, owner+member.Name):
		case strings.HasSuffix(thing, owner), strings.HasSuffix(owner, thing):
			found = cmp.Or(found, member)
		}
	}
	return found
}

// unlisted is the table of a lookup that has no list, or nil if nothing shows its key.
func (c Choice) unlisted(parent string, lookup *openapi.Operation) *Endpoint {
	e, err := Declared{Path: parent}.Endpoint()
	if err != nil || rowOf(lookup) == nil {
		return nil
	}
	e.Shape = rowOf(lookup)
	e.Rows = &paging.Rows{}
	e.Unlisted = true
	e.Comment = strings.TrimSpace(lookup.Summary + "\n\nThe service has no list of these, so a read must name the keys that it wants.")
	c.takeLookup(e, lookup)
	listed := *lookup
	listed.Path = parent
	if e.Lookup == nil || c.takeInputs(e, &listed) != nil {
		return nil
	}
	return e
}

var identifier = regexp.MustCompile(`(^|[_-])(?i:id|uuid)$|[a-z](Id|ID)$`)

// takeFilters takes a parameter for a filter on the member of its name only where that leaves no doubt:
// both are an identifier, or have the same labels. One with a default is no filter, since it chooses among other rows.
func (e *Endpoint) takeFilters(operation *openapi.Operation) {
	for _, p := range operation.Parameters {
		if p.In != "query" || p.Default != nil || e.Fixes(p.Name) || pagingRole(p) != noRole {
			continue
		}
		item := p.Shape
		filter := Filter{Parameter: p.Name, Most: 1}
		name := p.Name
		if p.Form == shape.List {
			item = p.Item
			filter.Most = cmp.Or(min(p.MaxItems, DefaultBatch), DefaultBatch)
			filter.Separator = p.Separator
			name = strings.TrimSuffix(name, "[]")
		}
		member := e.Shape.Member(name)
		if member == nil && p.Form == shape.List {
			member = e.Shape.Member(strings.TrimSuffix(name, "s"))
		}
		if member == nil || !e.meanTheSame(member, item) {
			continue
		}
		if item.Labels != "" {
			filter.Labels = strings.Split(item.Labels, "\n")
		}
		if earlier, taken := e.Filters[member.Name]; !taken || e.Name == "" && earlier.Most < filter.Most {
			if e.Filters == nil {
				e.Filters = map[string]Filter{}
			}
			e.Filters[member.Name] = filter
		}
	}
}

func (e *Endpoint) meanTheSame(member, parameter *shape.Shape) bool {
	if member.Form != shape.Scalar || member.Type != parameter.Type && (!member.Type.Integer() || !parameter.Type.Integer()) {
		return false
	}
	return identifier.MatchString(member.Name) || member.Labels != "" && member.Labels == parameter.Labels
}
