package postgres

import (
	"encoding/binary"
	"hash/fnv"
	"slices"
	"strconv"
)

// revision rests on pg_attribute, which ALTER TABLE writes and TRUNCATE and VACUUM do not.
func (t *table) revision() string {
	versions := make([]byte, 0, 8*len(t.columns))
	for _, column := range t.columns {
		versions = binary.BigEndian.AppendUint32(versions, column.number)
		versions = binary.BigEndian.AppendUint32(versions, column.xmin)
	}
	hash := fnv.New64a()
	hash.Write(versions)
	return t.Origin + "-" + strconv.FormatUint(hash.Sum64(), 36)
}

// keyOrdered reports whether each column of the key is sorted as it is stored, with no cast.
// A primary key's index always has the columns' own order and collation.
func (t *table) keyOrdered() bool {
	for _, column := range t.columns {
		if !slices.Contains(t.Key, column.Name) {
			continue
		}
		method := parseReading(column.Reading).method
		asStored := method == readPlain || method == readSmall || column.ComparedAs != "" && !column.Unordered
		if !column.Type.Ordered() || !asStored {
			return false
		}
	}
	return len(t.Key) > 0
}
