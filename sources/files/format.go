package files

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

// Limits on what is loaded.
const (
	maxFileBytes   = 2 << 30 // on disk, and again unzipped
	maxRecordBytes = 16 << 20
	maxColumns     = 2000
	maxFiles       = 1000
	// Past bombBytes, a file may unzip to at most maxZipRatio times its size.
	maxZipRatio = 500
	bombBytes   = 32 << 20
)

// format finds the tables in a file. Types, keys and storage are the same for every format.
// name is that of the table, where the format gives it none.
type format func(ctx context.Context, file dataFile, name string, s *settings) ([]*textTable, error)

// formats holds the reader of each extension.
var formats = map[string]format{
	".csv": delimitedBy(","),
	".psv": delimitedBy("|"),
	".tsv": delimitedBy("\t"),
	".tab": delimitedBy("\t"),
	".txt": delimitedBy("\t"),
	".gaf": delimitedBy("\t"),
}

// textTable is a table whose cells are still text.
type textTable struct {
	name string
	// header has a name for each column. Names may be empty or repeated.
	header []string
	// dropBlank drops the columns that have neither a name nor a value.
	dropBlank bool
	// separator is evidence of the decimal mark, in the formats that have one.
	separator string
	// each visits the records, which are as wide as the header. It is called more than once.
	// The slice of cells is valid only until visit returns.
	each func(ctx context.Context, visit func(line int, cells []string) error) error
}

// formatOf reads a file whose extension says nothing as delimited text.
func formatOf(name string) (format, error) {
	extension := extensionOf(name)
	if read, ok := formats[extension]; ok {
		return read, nil
	}
	switch extension {
	case ".xlsx", ".xls", ".ods", ".xml", ".json", ".jsonl", ".ndjson", ".parquet", ".zip", ".bz2", ".xz", ".zst":
		return nil, faultf(0, "%s files cannot be read: save the data as CSV or TSV, plain or gzipped", extension)
	}
	return delimitedBy(","), nil
}

func isZipped(name string) bool { return strings.EqualFold(filepath.Ext(name), ".gz") }

func unzippedName(name string) string {
	if isZipped(name) {
		return name[:len(name)-len(".gz")]
	}
	return name
}

func extensionOf(name string) string { return strings.ToLower(filepath.Ext(unzippedName(name))) }

// tableNameOf drops the extensions of a file's name, and keeps other dots: "sales.2024.csv.gz" is "sales.2024".
func tableNameOf(fileName string) string {
	name := unzippedName(fileName)
	for {
		stem := strings.TrimSuffix(name, filepath.Ext(name))
		if stem == "" {
			return name
		}
		if name = stem; formats[strings.ToLower(filepath.Ext(name))] == nil {
			return name
		}
	}
}

// fault is something wrong with what a file holds. Reading the same file again would not help.
type fault struct {
	line    int
	message string
}

func faultf(line int, format string, args ...any) error {
	return &fault{line, fmt.Sprintf(format, args...)}
}

func (f *fault) Error() string {
	if f.line == 0 {
		return f.message
	}
	return fmt.Sprintf("line %d: %s", f.line, f.message)
}
