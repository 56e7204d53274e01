package format

import (
	"encoding/binary"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"qis/catalog"
	"qis/query/scalar"
)

// speller writes a value that is not null. It is false where the column's type cannot hold the value, which then stays text.
type speller func(parquet.Value) (string, bool)

func always(kind catalog.Kind, spell func(parquet.Value) string) (catalog.Type, speller) {
	return kind.Type(), func(v parquet.Value) (string, bool) { return spell(v), true }
}

func bytesAsText(v parquet.Value) string { return string(v.ByteArray()) }

// spellerOf states every integer to be an Int, which its values then widen.
func spellerOf(t parquet.Type) (catalog.Type, speller) {
	var logical parquetformat.LogicalTypeValue
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *parquetformat.StringType, *parquetformat.EnumType, *parquetformat.NullType:
		return always(catalog.String, bytesAsText)
	case *parquetformat.JsonType:
		return always(catalog.JSON, bytesAsText)
	case *parquetformat.UUIDType:
		return always(catalog.UUID, func(v parquet.Value) string { return uuid.UUID(v.ByteArray()).String() })
	case *parquetformat.Float16Type:
		return always(catalog.Float, halfText)
	case *parquetformat.DecimalType:
		return always(catalog.Decimal, func(v parquet.Value) string { return decimalText(v, logical.Scale) })
	case *parquetformat.IntType:
		if !logical.IsSigned {
			return always(catalog.Int, unsignedText)
		}
	case *parquetformat.DateType:
		return momentSpeller(catalog.Date, func(v parquet.Value) time.Time { return afterDays(int64(v.Int32()), 0) })
	case *parquetformat.TimeType:
		return momentSpeller(catalog.Time, afterUnits(logical.Unit))
	case *parquetformat.TimestampType:
		if logical.IsAdjustedToUTC {
			return momentSpeller(catalog.DateTime, afterUnits(logical.Unit))
		}
		return momentSpeller(catalog.LocalDateTime, afterUnits(logical.Unit))
	}
	return physicalSpeller(t.Kind())
}

func physicalSpeller(kind parquet.Kind) (catalog.Type, speller) {
	switch kind {
	case parquet.Boolean:
		return always(catalog.Boolean, func(v parquet.Value) string { return strconv.FormatBool(v.Boolean()) })
	case parquet.Int32, parquet.Int64:
		return always(catalog.Int, func(v parquet.Value) string { return strconv.FormatInt(signed(v), 10) })
	case parquet.Float:
		return always(catalog.Float, func(v parquet.Value) string { return strconv.FormatFloat(float64(v.Float()), 'g', -1, 32) })
	case parquet.Double:
		return always(catalog.Float, func(v parquet.Value) string { return strconv.FormatFloat(v.Double(), 'g', -1, 64) })
	case parquet.Int96: // the timestamp of Hive and Spark: nanoseconds, and a Julian day
		return momentSpeller(catalog.LocalDateTime, func(v parquet.Value) time.Time {
			const julianDayOf1970 = 2_440_588
			words := v.Int96()
			return afterDays(int64(words[2])-julianDayOf1970, int64(words[1])<<32|int64(words[0]))
		})
	}
	return always(catalog.Bytes, func(v parquet.Value) string { return string(scalar.AppendBytes(nil, v.ByteArray())) })
}

func signed(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsignedText(v parquet.Value) string {
	if v.Kind() == parquet.Int32 {
		return strconv.FormatUint(uint64(v.Uint32()), 10)
	}
	return strconv.FormatUint(v.Uint64(), 10)
}

func decimalText(v parquet.Value, scale int32) string {
	unscaled := new(big.Int)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		unscaled.SetInt64(signed(v))
	} else if raw := v.ByteArray(); unscaled.SetBytes(raw).BitLen() == 8*len(raw) && len(raw) > 0 {
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw)))) // two's complement
	}
	const maxPlaces = 1000
	decimal := apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(unscaled), -scale)
	if scale < 0 || scale > maxPlaces {
		return decimal.Text('e')
	}
	return decimal.Text('f')
}

// halfText spells a float of 16 bits: a sign, 5 of exponent and 10 of fraction.
func halfText(v parquet.Value) string {
	bits := binary.LittleEndian.Uint16(v.ByteArray())
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	size := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		size = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		size = math.Inf(1)
	case exponent == 31:
		size = math.NaN()
	}
	return strconv.FormatFloat(math.Copysign(size, float64(int16(bits))), 'g', -1, 64)
}

func afterDays(days, nanoseconds int64) time.Time { return time.Unix(days*24*60*60, nanoseconds) }

func afterUnits(unit parquetformat.TimeUnit) func(parquet.Value) time.Time {
	switch unit.Value.(type) {
	case *parquetformat.MilliSeconds:
		return func(v parquet.Value) time.Time { return time.UnixMilli(signed(v)) }
	case *parquetformat.MicroSeconds:
		return func(v parquet.Value) time.Time { return time.UnixMicro(signed(v)) }
	}
	return func(v parquet.Value) time.Time { return time.Unix(0, signed(v)) }
}

var isoLayouts = map[catalog.Kind]string{
	catalog.Date: time.DateOnly, catalog.Time: "15:04:05.999999999",
	catalog.LocalDateTime: "2006-01-02T15:04:05.999999999", catalog.DateTime: time.RFC3339Nano,
}

func momentSpeller(kind catalog.Kind, moment func(parquet.Value) time.Time) (catalog.Type, speller) {
	return kind.Type(), func(v parquet.Value) (string, bool) {
		at := moment(v).UTC()
		return at.Format(isoLayouts[kind]), at.Nanosecond()%1000 == 0 && 1 <= at.Year() && at.Year() <= 9999
	}
}
