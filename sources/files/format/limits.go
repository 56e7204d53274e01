package format

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize"

	"qis/sources/files/fault"
)

// DefaultMaxSize is the size limit of a file, on disk and again unzipped, where none is set.
const DefaultMaxSize = 2 << 30

const (
	defaultMaxDepth = 100
	// Past bombBytes, a file may unzip to at most maxZipRatio times its size, unless its limit is set.
	maxZipRatio = 500
	bombBytes   = 32 << 20

	maxRecordBytes = 16 << 20
	maxColumns     = 2000
	maxTables      = 500
	maxPaths       = 10_000
	// maxHeldNodes bounds what is held in memory for an XPath.
	maxHeldNodes = 2_000_000
)

// Limits bounds what is loaded. Zero means the default.
type Limits struct {
	// Size is the most bytes that a file may have, and Unzipped the most that it may unzip to.
	Size, Unzipped int64
	// Depth is how deep elements, objects and arrays may nest.
	Depth int
}

func (l Limits) checkSize(size int64) error {
	if limit := cmp.Or(l.Size, DefaultMaxSize); size > limit {
		return fault.At(0, "the file has %s, past the limit of %s: raise max_size", bytesText(size), bytesText(limit))
	}
	return nil
}

func (l Limits) unzipped() int64 { return cmp.Or(l.Unzipped, max(l.Size, DefaultMaxSize)) }

// checkUnzipped judges content by the zipped bytes that it came from.
func (l Limits) checkUnzipped(content, zipped int64) error {
	var limit string
	switch {
	case content > l.unzipped():
		limit = bytesText(l.unzipped())
	case l.Unzipped == 0 && content > bombBytes && content/maxZipRatio > zipped:
		limit = fmt.Sprint(maxZipRatio, " times its size")
	default:
		return nil
	}
	return fault.At(0, "the file unpacks to more than the limit of %s: if that is no mistake, raise max_unzipped", limit)
}

func (l Limits) checkDepth(line, depth int) error {
	if limit := cmp.Or(l.Depth, defaultMaxDepth); depth > limit {
		return fault.At(line, "the nesting is deeper than the limit of %d: raise max_depth", limit)
	}
	return nil
}

func bytesText(count int64) string { return humanize.IBytes(uint64(count)) }
