package query

import (
	"maps"

	"qis/catalog"
	"qis/query/scalar"
)

var (
	texts    = catalog.Type{Kind: text, List: true}
	twoJSONs = []Signature{{document, document, document}}
	keyed    = []Signature{{document, document, text}, {document, document, integer}}
)

// These are the entries of the table of operators for JSON, lists and searches.
func init() {
	maps.Copy(operators, map[Op]*Operator{
		OpContains:    {Accepts: containers, Risk: never, Compares: Equality, Compute: contains},
		OpHasKey:      {Signatures: []Signature{{boolean, document, text}}, Risk: never, Compute: always(hasKey)},
		OpHasAnyKey:   {Accepts: typed(boolean.Type(), document.Type(), texts), Risk: never, Compute: hasKeys(false)},
		OpHasAllKeys:  {Accepts: typed(boolean.Type(), document.Type(), texts), Risk: never, Compute: hasKeys(true)},
		OpMember:      {Signatures: keyed, Risk: narrowingRisk, Compute: member},
		OpAtPath:      {Accepts: typed(document.Type(), document.Type(), texts), Risk: never, Compute: always(atPath)},
		OpJSONText:    {Signatures: []Signature{{text, document}}, Risk: never, Compute: always(jsonText)},
		OpJSONType:    {Names: []string{"jsonb_typeof", "json_typeof"}, Signatures: []Signature{{text, document}}, Risk: never, Compute: always(jsonType)},
		OpJSONLength:  {Names: []string{"jsonb_array_length", "json_array_length"}, Signatures: []Signature{{integer, document}}, Risk: often, Compute: always(jsonLength)},
		OpMerge:       {Signatures: twoJSONs, Risk: rarely, Compute: always(merge)},
		OpWithout:     {Signatures: keyed, Risk: often, Compute: without},
		OpWithoutPath: {Accepts: typed(document.Type(), document.Type(), texts), Risk: often, Compute: always(withoutPath)},
		OpPath:        {Accepts: typed(texts, text.Type()), Risk: argumentRisk, Place: GatewayOnly, Compute: always(path)},

		OpOverlaps:    {Accepts: lists, Risk: never, Compares: Equality, Compute: overlaps},
		OpAmong:       {Accepts: itemAndList, Risk: never, Nulls: ThreeValued, Compares: Equality, Compute: among},
		OpItem:        {Accepts: listAndPosition, Risk: rarely, Place: GatewayOnly, Compute: always(item)},
		OpCardinality: {Accepts: oneList, Risk: never, Compute: always(cardinality)},
		OpJoinItems:   {Accepts: typed(text.Type(), texts, text.Type()), Risk: sizeRisk, Compute: always(joinItems)},

		OpRegexp:         {Signatures: matching, Risk: regexpRisk, Validator: OpValidRegexp, Compute: matches(scalar.RegexpUse{})},
		OpCaselessRegexp: {Signatures: matching, Risk: regexpRisk, Validator: OpValidRegexp, Compute: matches(scalar.RegexpUse{IgnoreCase: true})},
		OpRegexpMatch:    {Accepts: typed(texts, text.Type(), text.Type(), text.Type()), Risk: rarely, Place: GatewayOnly, Compute: always(regexpMatch)},
		OpRegexpReplace:  {Signatures: []Signature{{text, text, text, text, text}}, Risk: rarely, Place: GatewayOnly, Compute: always(regexpReplace)},
		OpSearch:         {Accepts: searches(boolean), Risk: searchRisk, Validator: OpValidSearch, Nulls: NullAware, Place: OwnSource},
		OpRelevance:      {Accepts: searches(float), Risk: searchRisk, Validator: OpValidSearch, Nulls: NullAware, Place: OwnSource},
		OpValidRegexp:    validator(scalar.CheckRegexp),
		OpValidSearch:    validator(scalar.CheckSearch),
	})
}
