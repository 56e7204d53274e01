package scalar_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"qis/catalog"
	"qis/internal/testkit/pgtest"
	"qis/query/scalar"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// oracle asks PostgreSQL, whose meaning the package has.
type oracle struct {
	*testing.T
	*rand.Rand
	conn *pgconn.PgConn
}

func newOracle(t *testing.T) oracle {
	conn, err := pgconn.Connect(t.Context(), pgtest.New(t).URL+"&TimeZone=UTC")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(t.Context()) })
	return oracle{t, rand.New(rand.NewPCG(1, 2)), conn}
}

const failed = "an error"

// ask gives the text of an expression's value, or failed where its values are at fault.
func (o oracle) ask(expression string, params ...string) string {
	o.Helper()
	values := make([][]byte, len(params))
	for i, param := range params {
		values[i] = scalar.Text(param)
	}
	result := o.conn.ExecParams(o.Context(), "SELECT "+expression, values, nil, nil, nil).Read()
	switch {
	case result.Err == nil && result.Rows[0][0] != nil:
		return string(result.Rows[0][0])
	case result.Err == nil, strings.Contains(result.Err.Error(), "SQLSTATE 22"), strings.Contains(result.Err.Error(), "SQLSTATE 0A"):
		return failed
	}
	o.Fatalf("%s: %v", expression, result.Err)
	return ""
}

func (o oracle) expect(got, expression string, params ...string) {
	o.Helper()
	if want := o.ask(expression, params...); got != want {
		o.Errorf("%s with %q: got %s, want %s", expression, params, got, want)
	}
}

func outcome(v scalar.Value, err error) string {
	if err != nil {
		return failed
	}
	return string(v)
}

func (o oracle) text(alphabet string, most int) string {
	letters, text := []rune(alphabet), ""
	for range o.IntN(most + 1) {
		text += string(letters[o.IntN(len(letters))])
	}
	return text
}

func (o oracle) decimal() string {
	if o.IntN(12) == 0 {
		return []string{"NaN", "Infinity", "-Infinity", "0", "0.00"}[o.IntN(5)]
	}
	return o.ask("$1::numeric", o.text("-", 1)+"0"+o.text("001234599", 1+o.IntN(22))+"."+o.text("000123559", 1+o.IntN(22)))
}

var huge = "1" + strings.Repeat("0", 400)

var kinds = map[catalog.Kind]struct {
	name   string
	values []string
}{
	catalog.Int:     {"int4", []string{"0", "-1", "9", "10", "-10", "2147483647", "-2147483648"}},
	catalog.BigInt:  {"int8", []string{"0", "2147483648", "9007199254740993", "-9223372036854775808"}},
	catalog.Decimal: {"numeric", []string{"0.00", "0.5", "-0.4", "-2.5", "1.50", "1.5", "10", "2147483647.5", huge, "NaN", "Infinity", "-Infinity"}},
	catalog.Float: {"float8", []string{
		"0", "-0", "0.5", "2.5", "-0.4", "0.30000000000000004", "1e-07", "1e+15", "9.223372036854776e+18", "1e+300", "NaN", "Infinity", "-Infinity",
	}},
	catalog.Boolean: {"bool", []string{"t", "f"}},
	catalog.String: {`text COLLATE "C"`, []string{
		"", "7", " 007 ", "+7", "-0", "1.50", "1e3", "1e999", "1e-999", ".5", "NaN", "-infinity", "yes", "false", "é", "Z", "a\"\\\n\x01",
		"2024-03-10", "2024-02-30", "2024-03-10 02:30:00", "2024-03-10T23:30:00.5-05:00", "02:30", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11",
	}},
	catalog.Date:          {"date", []string{"2024-03-10", "0001-01-01", "0044-03-15 BC", "0044-04-01 BC", "0045-01-01 BC", "10000-01-01", "infinity", "-infinity"}},
	catalog.Time:          {"time", []string{"00:00:00", "02:30:00", "02:30:00.12", "24:00:00"}},
	catalog.LocalDateTime: {"timestamp", []string{"2024-03-10 02:30:00", "2024-03-10 02:30:00.123456", "0044-03-15 12:00:00 BC", "0044-03-15 12:00:00.5 BC", "infinity"}},
	catalog.DateTime:      {"timestamptz", []string{"2024-03-10 02:30:00+00", "2024-03-10 02:30:00.1+00", "10000-01-01 00:00:00+00", "-infinity"}},
	catalog.UUID:          {"uuid", []string{"00000000-0000-0000-0000-00000000000a", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"}},
	catalog.Bytes:         {"bytea", []string{`\x`, `\x00ff`, `\x0a`}},
	catalog.JSON:          {"jsonb", []string{`1`, `1.0`, `"1"`, `{"a": 1, "b": [0.10]}`, `{"a": 1, "b": [0.1]}`, `9007199254740993`, `9007199254740992`}},
}

func TestCast(t *testing.T) {
	o := newOracle(t)
	for from, source := range kinds {
		for to, target := range kinds {
			// Text is read as base64 for Bytes, and JSON keeps its spelling.
			if !scalar.Castable(from.Type(), to.Type()) || to == catalog.Bytes || to == catalog.JSON {
				continue
			}
			for _, value := range source.values {
				// PostgreSQL reads many more spellings of a time than the ISO ones.
				if to == catalog.Time && strings.Contains(value, "T") {
					continue
				}
				got := outcome(scalar.Cast(from.Type(), to.Type(), scalar.Text(value)))
				o.expect(got, "($1::"+source.name+")::"+target.name, value)
			}
		}
	}
}

func TestComparison(t *testing.T) {
	o := newOracle(t)
	for kind, samples := range kinds {
		a, b := "($1::"+samples.name+")", "($2::"+samples.name+")"
		for _, x := range samples.values {
			for _, y := range samples.values {
				order := scalar.Comparer(kind.Type())(scalar.Text(x), scalar.Text(y))
				sameKey := string(scalar.AppendKey(nil, kind.Type(), scalar.Text(x))) == string(scalar.AppendKey(nil, kind.Type(), scalar.Text(y)))
				o.expect(fmt.Sprint(order == 0, sameKey), "("+a+" = "+b+") || ' ' || ("+a+" = "+b+")", x, y)
				if kind.Type().Ordered() {
					o.expect(fmt.Sprint(order < 0), "("+a+" < "+b+")::text", x, y)
				}
			}
		}
	}
}

func TestDecimalArithmetic(t *testing.T) {
	o := newOracle(t)
	for range 500 {
		x, y, places := o.decimal(), o.decimal(), o.Int64N(12)-4
		a, b := scalar.Text(x), scalar.Text(y)
		for op, got := range map[string]string{
			"+": string(scalar.AddDecimal(a, b)), "-": string(scalar.SubDecimal(a, b)), "*": string(scalar.MulDecimal(a, b)),
			"/": outcome(scalar.DivDecimal(a, b)), "%": outcome(scalar.ModDecimal(a, b)),
			"<": string(scalar.Bool(scalar.Comparer(catalog.Decimal.Type())(a, b) < 0)),
		} {
			o.expect(got, "$1::numeric "+op+" $2::numeric", x, y)
		}
		o.expect(string(scalar.RoundDecimal(a, places)), "round($1::numeric, $2::int)", x, strconv.FormatInt(places, 10))
		o.expect(string(scalar.FloorDecimal(a))+" "+string(scalar.CeilDecimal(a)), "floor($1::numeric) || ' ' || ceil($1::numeric)", x)
	}
}

func TestFloatText(t *testing.T) {
	o := newOracle(t)
	for range 500 {
		f := o.NormFloat64() * math.Pow10(o.IntN(40)-25)
		o.expect(string(scalar.AppendFloat(nil, f)), "$1::float8", strconv.FormatFloat(f, 'e', 17, 64))
	}
}

func TestLike(t *testing.T) {
	o := newOracle(t)
	for range 3000 {
		text, pattern := o.text(`aaéÉ%\`, 4), o.text(`aé%%%__\`, 5)
		if scalar.CheckPattern(scalar.Text(pattern)) == nil {
			got := fmt.Sprint(scalar.Like(scalar.Text(text), scalar.Text(pattern)), scalar.ILike(scalar.Text(text), scalar.Text(pattern)))
			o.expect(got, "($1::text LIKE $2::text) || ' ' || ($1 ILIKE $2)", text, pattern)
		}
	}
}

func TestListText(t *testing.T) {
	o := newOracle(t)
	for range 500 {
		first, second := o.text("a{},\"\\ \té", 3), []string{"", "null", "NULL", "x"}[o.IntN(4)]
		items := []scalar.Value{scalar.Text(first), nil, scalar.Text(second)}
		list := scalar.AppendList(nil, items)
		o.expect(string(list), "ARRAY[$1::text, NULL, $2::text]", first, second)
		if back, ok := scalar.Items(list); !ok || !reflect.DeepEqual(back, items) {
			t.Errorf("%s was split into %q", list, back)
		}
	}
}

func TestJSON(t *testing.T) {
	o := newOracle(t)
	expressions := map[catalog.Kind]string{
		catalog.BigInt: "$1::int8::text", catalog.Decimal: "$1::numeric::text", catalog.Bytes: "encode($1::bytea, 'base64')",
		catalog.DateTime: `replace(to_json($1::timestamptz) #>> '{}', '+00:00', 'Z')`,
	}
	for kind, samples := range kinds {
		expression, ok := expressions[kind]
		if !ok {
			expression = "$1::" + samples.name
		}
		for _, value := range samples.values {
			got, shown := scalar.EncoderFor(kind.Type())(nil, scalar.Text(value))
			special := kind != catalog.String && (strings.HasSuffix(value, "nfinity") || value == "NaN" || strings.HasSuffix(value, "BC") || strings.HasPrefix(value, "10000-"))
			if shown == special || !json.Valid(got) || (special && string(got) != "null") {
				t.Errorf("%s %s gave %s, %v", kind, value, got, shown)
			}
			if shown {
				o.expect("t", "to_jsonb("+expression+") = $2::jsonb", value, string(got))
				list, _ := scalar.EncoderFor(catalog.Type{Kind: kind, List: true})(nil, scalar.AppendList(nil, []scalar.Value{scalar.Text(value), nil}))
				o.expect("t", "to_jsonb(ARRAY["+expression+", NULL]) = $2::jsonb", value, string(list))
			}
		}
	}
}

func TestConvertKeepsWhatCastDrops(t *testing.T) {
	for _, text := range []string{"2024-03-10 02:30:00", "2024-03-10T00:00:00+02:00"} {
		if got, ok := scalar.Convert(catalog.String.Type(), catalog.Date.Type(), scalar.Text(text)); ok {
			t.Errorf("%s was converted to the Date %s", text, got)
		}
	}
}
