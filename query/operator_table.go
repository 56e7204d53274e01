package query

import (
	"bytes"
	"math"
	"slices"

	"qis/catalog"
	"qis/query/scalar"
)

const (
	anyType  = catalog.Kind(0)
	text     = catalog.String
	integer  = catalog.Int
	decimal  = catalog.Decimal
	float    = catalog.Float
	boolean  = catalog.Boolean
	date     = catalog.Date
	local    = catalog.LocalDateTime
	instant  = catalog.DateTime
	interval = catalog.Interval
	document = catalog.JSON
)

var (
	textToText = []Signature{{text, text}}
	matching   = []Signature{{boolean, text, text}}
	trimming   = []Signature{{text, text}, {text, text, text}}
	cutting    = []Signature{{text, text, integer}}
	oneFloat   = []Signature{{float, float}}
	rounding   = []Signature{{float, float}, {decimal, decimal}}
	oneNumber  = append([]Signature{{integer, integer}}, rounding...)
	twoNumbers = []Signature{{integer, integer, integer}, {decimal, decimal, decimal}, {float, float, float}}
	shifts     = []Signature{
		{local, local, interval}, {instant, instant, interval}, {catalog.Time, catalog.Time, interval}, {interval, interval, interval},
	}
	differences = []Signature{{integer, date, date}, {interval, local, local}, {interval, instant, instant}, {interval, catalog.Time, catalog.Time}}
	scalings    = append([]Signature{{interval, interval, float}}, twoNumbers...)
	anyToAny    = []Signature{{anyType, anyType}}
	anyToText   = []Signature{{text, anyType}}
)

// operators is the one table of operators. To add one, add its entry, and then its spelling to each dialect that has it.
var operators = map[Op]*Operator{
	OpAnd: {Accepts: conditions, Risk: never, Nulls: ThreeValued, Special: true},
	OpOr:  {Accepts: conditions, Risk: never, Nulls: ThreeValued, Special: true},
	OpNot: {Signatures: []Signature{{boolean, boolean}}, Risk: never, Compute: always(not)},

	OpEq:          {Accepts: equatable, Risk: never, Compares: Equality, Compute: equality(true)},
	OpNe:          {Accepts: equatable, Risk: never, Compares: Equality, Compute: equality(false)},
	OpLt:          comparison(func(sign int) bool { return sign < 0 }),
	OpLe:          comparison(func(sign int) bool { return sign <= 0 }),
	OpGt:          comparison(func(sign int) bool { return sign > 0 }),
	OpGe:          comparison(func(sign int) bool { return sign >= 0 }),
	OpIsNull:      {Signatures: []Signature{{boolean, anyType}}, Risk: never, Nulls: NullAware, Compute: always(isNull)},
	OpNotDistinct: {Accepts: equatable, Risk: never, Nulls: NullAware, Compares: Equality, Compute: equality(true)},
	OpLike:        {Signatures: matching, Risk: likeRisk, Validator: OpPattern, Compute: like(scalar.Like)},
	OpILike:       {Signatures: matching, Risk: likeRisk, Validator: OpPattern, Compute: like(scalar.ILike)},
	OpIn:          {Accepts: keysAndSets, Risk: never, Nulls: ThreeValued, Compares: Equality, Special: true},

	OpKeyEq:  {Accepts: equatable, Risk: never, Place: OwnSource, Compares: KeyEquality},
	OpWithin: {Signatures: matching, Risk: never, Place: OwnSource, Compares: KeyEquality},
	OpRank:   {Accepts: rankable, Risk: never, Place: OwnSource, Compares: Ordering},

	OpCase:     {Accepts: branches, Risk: never, Nulls: NullAware, Special: true},
	OpCoalesce: {Names: []string{"coalesce"}, Accepts: choices, Risk: never, Nulls: NullAware, Special: true},
	OpNullIf:   {Names: []string{"nullif"}, Accepts: choiceAndMatch, Risk: narrowingRisk, Nulls: NullAware, Compute: nullIf},
	OpGreatest: {Names: []string{"greatest"}, Accepts: orderedChoices, Risk: never, Nulls: NullAware, Compares: Ordering, Compute: extreme(1)},
	OpLeast:    {Names: []string{"least"}, Accepts: orderedChoices, Risk: never, Nulls: NullAware, Compares: Ordering, Compute: extreme(-1)},

	OpCast:    {Accepts: castable, Risk: castRisk, Compute: cast},
	OpConvert: {Signatures: anyToAny, Risk: never, Place: GatewayOnly, Compute: convert},
	OpFit:     {Signatures: anyToAny, Risk: rarely, Place: SourceOnly},

	OpAdd: {
		Signatures: slices.Concat([]Signature{{date, date, integer}}, shifts, twoNumbers), Risk: rarely,
		Compute: arithmetic(scalar.AddIntegers, func(a, b float64) float64 { return a + b }, exact(scalar.AddDecimal)),
	},
	OpSub: {
		Signatures: slices.Concat([]Signature{{date, date, integer}}, shifts, differences, twoNumbers), Risk: rarely,
		Compute: arithmetic(subtractIntegers, func(a, b float64) float64 { return a - b }, exact(scalar.SubDecimal)),
	},
	OpMul: {
		Signatures: scalings, Risk: rarely,
		Compute: arithmetic(multiplyIntegers, func(a, b float64) float64 { return a * b }, exact(scalar.MulDecimal)),
	},
	OpDiv: {
		Signatures: scalings, Risk: divisionRisk,
		Compute: arithmetic(divideIntegers, func(a, b float64) float64 { return a / b }, scalar.DivDecimal),
	},
	OpMod: {
		Names: []string{"mod"}, Signatures: twoNumbers, Risk: divisionRisk,
		Compute: arithmetic(func(a, b int64) (int64, bool) { return a % b, true }, math.Mod, scalar.ModDecimal),
	},
	OpNeg: {
		Signatures: append([]Signature{{interval, interval}}, oneNumber...), Risk: signRisk,
		Compute: arithmetic(negateInteger, func(a, _ float64) float64 { return -a }, unaryDecimal(negateDecimal)),
	},
	OpAbs: {
		Names: []string{"abs"}, Signatures: oneNumber, Risk: signRisk,
		Compute: arithmetic(absInteger, unary(math.Abs), unaryDecimal(absDecimal)),
	},
	OpRound: {
		Names: []string{"round"}, Signatures: append([]Signature{{decimal, decimal, integer}}, rounding...), Risk: narrowingRisk,
		Compute: round,
	},
	OpFloor: {
		Names: []string{"floor"}, Signatures: rounding, Risk: never,
		Compute: arithmetic(nil, unary(math.Floor), unaryDecimal(scalar.FloorDecimal)),
	},
	OpCeil: {
		Names: []string{"ceil", "ceiling"}, Signatures: rounding, Risk: never,
		Compute: arithmetic(nil, unary(math.Ceil), unaryDecimal(scalar.CeilDecimal)),
	},
	OpSqrt:  {Names: []string{"sqrt"}, Signatures: oneFloat, Risk: often, Compute: arithmetic(nil, unary(math.Sqrt), nil)},
	OpLn:    {Names: []string{"ln"}, Signatures: oneFloat, Risk: often, Compute: arithmetic(nil, unary(math.Log), nil)},
	OpExp:   {Names: []string{"exp"}, Signatures: oneFloat, Risk: rarely, Compute: arithmetic(nil, unary(math.Exp), nil)},
	OpPower: {Names: []string{"power", "pow", "^"}, Signatures: []Signature{{float, float, float}}, Risk: rarely, Compute: arithmetic(nil, math.Pow, nil)},

	OpConcat:    {Signatures: []Signature{{text, text, text}}, Risk: sizeRisk, Compute: always(concat)},
	OpLower:     {Names: []string{"lower"}, Signatures: textToText, Risk: never, Compute: changeCase(bytes.ToLower)},
	OpUpper:     {Names: []string{"upper"}, Signatures: textToText, Risk: never, Compute: changeCase(bytes.ToUpper)},
	OpLength:    {Names: []string{"length", "char_length", "character_length"}, Signatures: []Signature{{integer, text}}, Risk: never, Compute: always(length)},
	OpSubstr:    {Names: []string{"substr"}, Signatures: append([]Signature{{text, text, integer, integer}}, cutting...), Risk: rarely, Compute: always(substr)},
	OpTrim:      {Names: []string{"trim", "btrim"}, Signatures: trimming, Risk: never, Compute: trim(bytes.Trim)},
	OpLeftTrim:  {Names: []string{"ltrim"}, Signatures: trimming, Risk: never, Compute: trim(bytes.TrimLeft)},
	OpRightTrim: {Names: []string{"rtrim"}, Signatures: trimming, Risk: never, Compute: trim(bytes.TrimRight)},
	OpReplace:   {Names: []string{"replace"}, Signatures: []Signature{{text, text, text, text}}, Risk: rarely, Compute: always(replace)},
	OpStrpos:    {Names: []string{"strpos", "position"}, Signatures: []Signature{{integer, text, text}}, Risk: never, Compute: always(strpos)},
	OpSplitPart: {Names: []string{"split_part"}, Signatures: []Signature{{text, text, text, integer}}, Risk: rarely, Compute: always(splitPart)},
	OpLeft:      {Names: []string{"left"}, Signatures: cutting, Risk: leftRisk, Compute: always(left)},
	OpRight:     {Names: []string{"right"}, Signatures: cutting, Risk: narrowingRisk, Compute: always(right)},

	OpExtract:    {Names: []string{"extract"}, Accepts: fieldAndMoment, Risk: rarely, Compute: extract},
	OpAtTimeZone: {Signatures: []Signature{{local, instant, text}, {instant, local, text}}, Risk: rarely, Place: GatewayOnly, Compute: atTimeZone},
	OpTruncate:   {Accepts: periodAndMoment, Risk: rarely, Compute: truncate},
	OpFormat:     {Accepts: valueAndFormat, Risk: rarely, Compute: format},
	OpNow:        {Names: []string{"now", "current_timestamp"}, Signatures: []Signature{{instant}}, Risk: never, Place: GatewayOnly, Compute: always(now)},

	OpConcept: {Names: []string{"has_concept"}, Signatures: []Signature{{boolean, anyType, text}}, Risk: rarely, Nulls: NullAware, Place: Nowhere},
	OpMapped:  {Signatures: []Signature{{anyType, text}}, Risk: argumentRisk, Nulls: NullAware, Place: GatewayOnly, Special: true},
	OpLabel:   {Signatures: anyToAny, Risk: argumentRisk, Place: GatewayOnly, Compute: label},

	OpList:       {Accepts: anyOperands, Risk: never, Nulls: NullAware, Place: GatewayOnly, Special: true},
	OpSet:        {Accepts: anyOperands, Risk: never, Nulls: NullAware, Place: GatewayOnly, Special: true},
	OpCursor:     {Accepts: anyOperands, Risk: never, Nulls: NullAware, Place: GatewayOnly, Compute: always(cursor)},
	OpFromCursor: {Signatures: []Signature{{anyType, text, text, integer}}, Risk: argumentRisk, Place: GatewayOnly, Compute: fromCursor},
	OpRowCount:   {Signatures: []Signature{{integer, integer}}, Risk: argumentRisk, Place: GatewayOnly, Compute: always(rowCount)},
	OpPattern:    validator(scalar.CheckPattern),
	OpValidZone:  validator(scalar.CheckZone),
	OpOpaque:     {Signatures: anyToAny, Risk: rarely, Compute: always(first)},

	OpTry:        {Signatures: anyToAny, Risk: never, Place: GatewayOnly, Special: true},
	OpFailure:    {Signatures: anyToText, Risk: never, Place: GatewayOnly, Special: true},
	OpUnreadable: {Signatures: anyToText, Risk: never, Nulls: NullAware, Place: GatewayOnly, Special: true},
	OpRaise:      {Signatures: []Signature{{boolean, text}}, Risk: rarely, Nulls: NullAware, Place: GatewayOnly, Special: true},
}
