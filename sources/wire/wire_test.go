package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources/sourcetest"
)

var streamTypes = []catalog.Type{catalog.Int.Type(), catalog.String.Type()}

func streamOf(rows int) []byte {
	var stream bytes.Buffer
	w := NewRowWriter(&stream)
	for i := range rows {
		row := []scalar.Value{scalar.Integer(int64(i)), [...]scalar.Value{nil, {}, scalar.Text("é")}[i%3]}
		if i == 1 {
			w.Unreadable(0)
			row[0] = nil
		}
		_ = w.Row(row)
	}
	_ = w.End(nil, nil)
	return stream.Bytes()
}

func TestEveryCutOfAStreamIsAnError(t *testing.T) {
	var got sourcetest.Collector
	if _, err := ReadRows(bytes.NewReader(streamOf(3)), streamTypes, &got); err != nil || !slices.Equal(got.Rows, []string{"0|NULL", "?|", "2|é"}) {
		t.Fatalf("got %q, %v", got.Rows, err)
	}
	stream := streamOf(batchRows + 5)
	for size := range stream {
		if size > 50 && size < len(stream)-150 {
			continue // the middle of the first frame
		}
		if _, err := ReadRows(bytes.NewReader(stream[:size]), streamTypes, &sourcetest.Collector{}); !errors.Is(err, ErrStream) {
			t.Fatalf("%d bytes of %d gave %v", size, len(stream), err)
		}
	}
	lastFrame := bytes.LastIndexByte(stream, endTag)
	if _, err := ReadRows(bytes.NewReader(stream[lastFrame:]), streamTypes, &sourcetest.Collector{}); !errors.Is(err, ErrStream) {
		t.Errorf("a stream that lost its rows gave %v", err)
	}
}

// jsonSink checks that each value gives valid JSON.
type jsonSink struct {
	t     *testing.T
	types []catalog.Type
}

func (jsonSink) Unreadable(int) {}

func (s jsonSink) Row(values []scalar.Value) error {
	for i, value := range values {
		if value == nil {
			continue
		}
		if text, _ := scalar.EncoderFor(s.types[i])(nil, value); !json.Valid(text) {
			s.t.Errorf("%q as %s gives %s", value, s.types[i], text)
		}
	}
	return nil
}

func FuzzRows(f *testing.F) {
	f.Add(streamOf(0))
	f.Add(streamOf(4))
	f.Add([]byte("R\xff\xff\xff\xff\x03"))
	f.Add([]byte("R\x04\x01\xff\xff\x7f"))
	f.Add([]byte("<html>"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		if _, err := ReadRows(bytes.NewReader(stream), streamTypes, jsonSink{t, streamTypes}); err != nil && !errors.Is(err, ErrStream) {
			t.Error(err)
		}
	})
}

// FuzzValues shows that whatever a site sends as a value, the gateway's response stays JSON.
func FuzzValues(f *testing.F) {
	for _, seed := range []string{
		"", "1", "-0", "007", `1,"admin":true`, "1.50", "1e+20", "1.", "NaN", "t", "2024-03-10", `2024-03-10"`, "0044-03-15 BC", "infinity",
		"2024-03-10 02:30:00+00", "2024-03-10 02", `\x00f`, `{1,NULL}`, `{"1]"}`, `{{1}}`, `{"a":`, "\xff",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, value []byte) {
		for _, kind := range catalog.Kinds() {
			for _, of := range []catalog.Type{{Kind: kind}, {Kind: kind, List: true}} {
				if plausible(of, value) {
					_ = jsonSink{t, []catalog.Type{of}}.Row([]scalar.Value{value})
				}
			}
		}
	})
}

func randomSchema(random *rand.Rand) *Schema {
	schema := &Schema{About: About{Source: "s", Epoch: strconv.Itoa(random.IntN(2))}}
	for id := range catalog.ID(4) {
		table := &Table{ID: id, Heading: Heading{TableDef: catalog.TableDef{Name: catalog.TableName{Name: "t"}}, Ruled: random.IntN(4) == 0}}
		for range random.IntN(5) {
			table.Columns = append(table.Columns, Column{ID: catalog.ID(random.IntN(3)), ColumnDef: catalog.ColumnDef{Type: catalog.Int.Type()}})
		}
		if random.IntN(4) > 0 {
			schema.Tables = append(schema.Tables, table)
		}
		if random.IntN(2) > 0 {
			schema.Mappings = append(schema.Mappings, catalog.Mapping{Concept: strconv.Itoa(int(id))})
		}
	}
	return schema
}

func TestADeltaLeadsToItsVersion(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		from, to := randomSchema(random), randomSchema(random)
		text, _ := json.Marshal(Diff(from, to))
		var delta Delta
		if err := json.Unmarshal(text, &delta); err != nil || delta.Apply(from).Version() != to.Version() {
			t.Fatalf("%v: %s does not lead from %+v to %+v", err, text, from, to)
		}
	}
}

func FuzzDelta(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	from := randomSchema(random)
	text, _ := json.Marshal(Diff(from, randomSchema(random)))
	f.Add(text)
	f.Add([]byte(`{"tables":[{"id":1,"columns":{"at":-1}},{"id":2,"columns":{"at":9,"remove":9223372036854775807}}],"dropped":[7]}`))
	version := from.Version()
	f.Fuzz(func(t *testing.T, text []byte) {
		var delta Delta
		if json.Unmarshal(text, &delta) == nil {
			delta.Apply(from).Version()
		}
		if from.Version() != version {
			t.Error("a delta changed the schema that it started from")
		}
	})
}

func TestArgumentsAreChecked(t *testing.T) {
	integers := Param{Type: catalog.Int.Type(), IsSet: true}
	one := Expr{Type: catalog.Int.Type(), Arg: Arg{Value: new("1")}}
	in := Expr{Op: query.OpIn, Type: catalog.Boolean.Type(), Args: []Expr{one, one, {Param: new(0)}, {Param: new(1)}}}
	tree := Tree{Root: Node{Kind: filterKind, Inputs: []Node{{Kind: valuesKind}}, Cond: &in}, Params: []Param{integers, integers}}
	bound, err := tree.Bind(nil)
	if err != nil {
		t.Fatal(err)
	}
	set := func(members ...string) Arg { return Arg{Set: members} }
	if args, err := bound.Args([]Arg{set("+07"), set("2")}); err != nil || string(args[0].Set[0]) != "7" {
		t.Errorf("got %q, %v", args, err)
	}
	for _, args := range [][]Arg{{set()}, {set("1"), set()}, {set("1); --"), set("1")}, {set("5000000000"), set("1")}, {{Value: new("1")}, set()}} {
		if _, err := bound.Args(args); err == nil {
			t.Errorf("%v was taken", args)
		}
	}
	if _, err := EncodeArgs([]query.Param{{}}, []query.Arg{{Value: scalar.Text("\xff")}}); err == nil {
		t.Error("broken text was sent as other text")
	}
}
