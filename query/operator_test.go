package query

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strconv"
	"testing"

	"qis/catalog"
)

// declaredOps reads the constants of type Op from the package's source.
func declaredOps(t *testing.T) (ops []Op) {
	names, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.ValueSpec)
			if !ok || len(spec.Values) != 1 {
				continue
			}
			if of, ok := spec.Type.(*ast.Ident); ok && of.Name == "Op" {
				value, _ := strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)
				ops = append(ops, Op(value))
			}
		}
	}
	return ops
}

func TestEveryOperatorHasAnEntry(t *testing.T) {
	ops := declaredOps(t)
	if len(ops) != len(operators) {
		t.Errorf("there are %d operators, and %d entries", len(ops), len(operators))
	}
	for _, op := range ops {
		if op.Operator() == nil {
			t.Errorf("%s has no entry", op)
		}
	}
}

func TestEveryEntryIsComplete(t *testing.T) {
	named := map[string]Op{}
	for op, operator := range Operators() {
		if (len(operator.Signatures) > 0) == (operator.Accepts != nil) {
			t.Errorf("%s needs either Signatures or Accepts", op)
		}
		if operator.Risk == nil {
			t.Errorf("%s does not say whether it can fail", op)
		}
		if operator.Compute != nil && operator.Special {
			t.Errorf("%s has both Compute and Special", op)
		}
		computed := operator.Compute != nil || operator.Special
		if computed != (operator.Place == Anywhere || operator.Place == GatewayOnly) {
			t.Errorf("the gateway must have a way to compute %s if, and only if, it can run there", op)
		}
		for _, name := range operator.Names {
			if other, taken := named[name]; taken {
				t.Errorf("%s names both %s and %s", name, op, other)
			}
			named[name] = op
		}
	}
}

// These are the calls whose risk depends on more than the operator, or on what only a source would show.
func TestRisks(t *testing.T) {
	column := func(kind catalog.Kind) Ref { return Ref{Of: kind.Type()} }
	small := column(integer)
	wide := column(catalog.BigInt)
	money := column(decimal)
	word := column(text)
	param := Param{Of: word.Of}
	for name, test := range map[string]struct {
		call *Call
		want Risk
	}{
		"a comparison":                 {Test(OpLt, small, wide), NeverFails},
		"a product of decimals":        {Apply(OpMul, money.Of, money, money), FailsRarely},
		"the opposite of a decimal":    {Apply(OpNeg, money.Of, money), NeverFails},
		"the opposite of an integer":   {Apply(OpNeg, small.Of, small), FailsRarely},
		"a half":                       {Apply(OpDiv, small.Of, small, Literal(small.Of, "2")), NeverFails},
		"a half that must be an Int":   {Apply(OpDiv, small.Of, wide, Literal(small.Of, "2")), FailsRarely},
		"a division by -1":             {Apply(OpDiv, small.Of, small, Literal(small.Of, "-1")), FailsOften},
		"a division by a fraction":     {Apply(OpDiv, money.Of, money, Literal(money.Of, "0.1")), FailsOften},
		"a division by a column":       {Apply(OpDiv, small.Of, small, small), FailsOften},
		"right by an Int":              {Apply(OpRight, word.Of, word, small), NeverFails},
		"left by a few":                {Apply(OpLeft, word.Of, word, Literal(small.Of, "2")), NeverFails},
		"left by an Int":               {Apply(OpLeft, word.Of, word, small), FailsRarely},
		"left by a BigInt":             {Apply(OpLeft, word.Of, word, wide), FailsRarely},
		"nullif of an Int and BigInt":  {Apply(OpNullIf, small.Of, small, wide), FailsRarely},
		"nullif of BigInts":            {Apply(OpNullIf, wide.Of, wide, wide), NeverFails},
		"joined columns":               {Apply(OpConcat, word.Of, word, word), FailsOnSize},
		"joined arguments":             {Apply(OpConcat, word.Of, param, param), NeverFails},
		"a pattern":                    {Test(OpLike, word, Literal(word.Of, "a%")), NeverFails},
		"a broken pattern":             {Test(OpLike, word, Literal(word.Of, `a\`)), FailsRarely},
		"a checked pattern":            {Test(OpLike, word, Apply(OpPattern, word.Of, param)), NeverFails},
		"a pattern in a column":        {Test(OpLike, word, word), FailsRarely},
		"a cast of text":               {Apply(OpCast, small.Of, word), FailsOften},
		"a cast to a narrower integer": {Apply(OpCast, small.Of, wide), FailsRarely},
	} {
		if !test.call.WellTyped() {
			t.Errorf("%s is not well typed", name)
		}
		if got := test.call.Risk(); got != test.want {
			t.Errorf("%s has risk %d, want %d", name, got, test.want)
		}
	}
}
