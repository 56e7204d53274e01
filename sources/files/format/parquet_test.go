package format_test

import (
	"bytes"
	"math"
	"testing"
	"time"

	"qis/sources/files"
	"qis/sources/files/testkit"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
)

func parquetOf[T any](t testing.TB, rows ...T) string {
	t.Helper()
	var out bytes.Buffer
	testkit.Expect(t, parquet.Write(&out, rows, parquet.MaxRowsPerRowGroup(2), parquet.Compression(&parquet.Snappy)), nil)
	return out.String()
}

func TestParquetTypes(t *testing.T) {
	type row struct {
		Small int64
		Huge  uint64
		None  *int32
		Ratio float32
		Odd   float64
		Price int64   `parquet:",decimal(2:10)"`
		Debt  [2]byte `parquet:",decimal(1:4)"`
		Code  string
		Empty string
		Raw   []byte
		Day   int32     `parquet:",date"`
		At    time.Time `parquet:",timestamp(microsecond)"`
		Fine  time.Time `parquet:",timestamp(nanosecond)"`
	}
	at := time.Date(2024, 3, 10, 2, 30, 0, 123456000, time.UTC)
	file := parquetOf(t, row{7, math.MaxUint64, nil, 0.1, math.Inf(-1), 1050, [2]byte{0xff, 0xf1}, "12", "", []byte{0, 255}, 19753, at, at.Add(1)})
	const want = "Small:Int|Huge:Decimal|None:Int|Ratio:Float|Odd:Float|Price:Decimal|Debt:Decimal|Code:String|Empty:String|Raw:Bytes|Day:Date|At:DateTime|Fine:String" +
		` / 7|18446744073709551615|∅|0.1|-Infinity|10.50|-1.5|12||\x00ff|2024-01-31|2024-03-10 02:30:00.123456+00|2024-03-10T02:30:00.123456001Z`
	testkit.Expect(t, testkit.Loaded(t, "t.parquet", file, files.Options{}), want)
	testkit.Expect(t, testkit.Loaded(t, "t.parquet.gz", testkit.Zipped(t, file), files.Options{}), want)
	testkit.ExpectError(t, testkit.RefusalOf(t, "t.parquet", file[:len(file)-9], files.Options{}), "cut short")
	testkit.Expect(t, testkit.Loaded(t, "t.parquet", parquetOf[struct{ A bool }](t), files.Options{}), "A:Boolean")
}

func TestNestedParquet(t *testing.T) {
	type item struct {
		N    int32
		Tags []string
	}
	type row struct {
		At    *struct{ X int32 }
		Items []item `parquet:",list"`
		Map   map[string]int32
	}
	file := parquetOf(t,
		row{At: &struct{ X int32 }{1}, Items: []item{{2, []string{"a", "b"}}, {3, nil}}},
		row{Map: map[string]int32{"k": 4}},
		row{Items: []item{{5, []string{"c"}}}})
	testkit.Expect(t, testkit.LoadedAll(t, "t.parquet", file, files.Options{}), `t = _row:Int|At_X:Int / 1|1 / 2|∅ / 3|∅
Items in t = _row:Int|_parent_id:Int|N:Int / 1|1|2 / 2|1|3 / 3|3|5
Tags in Items = _row:Int|_parent_id:Int|value:String / 1|1|a / 2|1|b / 3|3|c
Map in t = _row:Int|_parent_id:Int|key:String|value:Int / 1|2|k|4`)
}

// sparing writes no bytes for no data, as Spark does.
type sparing struct{ compress.Codec }

func (c sparing) Encode(into, data []byte) ([]byte, error) {
	if len(data) == 0 {
		return into[:0], nil
	}
	return c.Codec.Encode(into, data)
}

func TestAPageOfNullsMayHaveNoData(t *testing.T) {
	type row struct{ V *float32 }
	var out bytes.Buffer
	testkit.Expect(t, parquet.Write(&out, []row{{}}, parquet.Compression(sparing{&parquet.Snappy}), parquet.DataPageVersion(2)), nil)
	testkit.Expect(t, testkit.Loaded(t, "t.parquet", out.String(), files.Options{}), "V:Float / ∅")
}
