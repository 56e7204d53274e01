package shape_test

import (
	"bytes"
	"encoding/json"
	"math/big"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"qis/catalog"
	"qis/query/scalar"
	"qis/sources/rest/shape"
)

var scalars = []string{
	`null`, `true`, `false`, `0`, `-0`, `7`, `-2147483649`, `99999999999999999999`, `1.50`, `-0.0`, `1E2`, `1e-400`, `1e99999`,
	`""`, `"7"`, `"a\"}]\\"`, `"\u00e9\ud83d\ude00"`, `"2024-02-29"`, `"2023-02-29"`, `"0000-01-01"`, `"2024-03-10T02:30:00.5+01:00"`, `"2024-03-10T02:30:00"`,
}

// randomValue favours one scalar, so that a column often has one type.
func randomValue(random *rand.Rand, depth, favoured int) string {
	space := func() string { return []string{"", " ", "\n\t"}[random.IntN(3)] }
	var parts []string
	switch choice := random.IntN(10); {
	case depth == 0, depth < 3 && choice == 0:
		for i, name := range []string{`"a"`, `"b\\"`, `"\u0063"`} {
			if random.IntN(8) > 0 {
				parts = append(parts, space()+name+space()+":"+space()+randomValue(random, depth+1, favoured+i)+space())
			}
		}
		random.Shuffle(len(parts), reflect.Swapper(parts))
		return "{" + strings.Join(parts, ",") + space() + "}"
	case depth < 3 && choice == 1:
		for range random.IntN(3) {
			parts = append(parts, space()+randomValue(random, depth+1, favoured))
		}
		return "[" + strings.Join(parts, ",") + space() + "]"
	case choice < 4:
		favoured = random.IntN(len(scalars))
	}
	return scalars[favoured%len(scalars)]
}

func decoded(text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

// means reports whether a cell is what package json has read.
func means(t catalog.Type, cell scalar.Value, value any) bool {
	if value == nil || cell == nil {
		return value == nil && cell == nil
	}
	text, _ := json.Marshal(value)
	if s, ok := value.(string); ok {
		text = []byte(s)
	}
	switch t.Kind {
	case catalog.JSON:
		return reflect.DeepEqual(decoded(cell), value)
	case catalog.Boolean:
		return cell.IsTrue() == value
	case catalog.Int, catalog.BigInt, catalog.Decimal:
		got, _ := new(big.Rat).SetString(string(cell))
		want, _ := new(big.Rat).SetString(string(value.(json.Number)))
		canonical, err := scalar.Parse(t, string(cell))
		return got.Cmp(want) == 0 && err == nil && bytes.Equal(canonical, cell)
	case catalog.DateTime:
		want, _ := time.Parse(time.RFC3339, string(text))
		return string(cell) == want.UTC().Format(scalar.DateTimeLayout)
	case catalog.LocalDateTime:
		return string(cell) == strings.Replace(string(text), "T", " ", 1)
	}
	return bytes.Equal(cell, text)
}

func TestWhatIsLearnedReadsEveryValue(t *testing.T) {
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 1))
		row := &shape.Shape{Form: shape.Object}
		for range 4 {
			favoured := random.IntN(len(scalars))
			var rows [][]byte
			for range 1 + random.IntN(3) {
				rows = append(rows, []byte(randomValue(random, 0, favoured)))
			}
			row = row.Learn(rows)
			expectRead(t, seed, row, rows)
			if again := row.Learn(rows); !reflect.DeepEqual(again.Leaves(), row.Leaves()) {
				t.Fatalf("seed %d: %s teach more a second time", seed, rows)
			}
		}
	}
}

func expectRead(t *testing.T, seed uint64, row *shape.Shape, rows [][]byte) {
	leaves := row.Leaves()
	var paths []shape.Path
	for _, leaf := range leaves {
		paths = append(paths, leaf.Path)
	}
	reader := shape.NewReader(row, paths)
	cells, err := reader.Read(rows)
	if err != nil || reader.Novel {
		t.Fatalf("seed %d: %s give %v, and are novel: %v", seed, rows, err, reader.Novel)
	}
	for i, cell := range cells {
		leaf := leaves[i%len(leaves)]
		value := decoded(rows[i/len(leaves)])
		for _, step := range leaf.Path {
			object, _ := value.(map[string]any)
			value = object[step]
		}
		if !means(leaf.ColumnType(), cell, value) {
			t.Fatalf("seed %d: %s of %s is the %s %q", seed, leaf.Path, rows[i/len(leaves)], leaf.ColumnType(), cell)
		}
	}
}
