package files

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"qis/catalog"
)

// format finds the tables in a file. Types, keys and storage are the same for every format.
type format func(ctx context.Context, in *input) ([]*textTable, error)

// formats holds the reader of each extension.
var formats = map[string]format{
	".csv":     delimitedBy(","),
	".psv":     delimitedBy("|"),
	".tsv":     delimitedBy("\t"),
	".tab":     delimitedBy("\t"),
	".txt":     delimitedBy("\t"),
	".gaf":     delimitedBy("\t"),
	".xml":     readXML,
	".rdf":     readXML,
	".owl":     readXML,
	".rss":     readXML,
	".atom":    readXML,
	".json":    readJSON,
	".jsonl":   readJSONLines,
	".ndjson":  readJSONLines,
	".xlsx":    readWorkbook,
	".xlsm":    readWorkbook,
	".parquet": readParquet,
}

// textTable is a table whose cells are still text.
type textTable struct {
	name string
	// origin says where in its file the table lies. By it a later version of the table gets the same name.
	origin string
	// parent is the table whose rows these are nested in, if any.
	parent string
	// sheet names the sheet of a workbook, which may fail while the others are served. err is why it has already.
	sheet string
	err   error
	// header has a name for each column. Names may be empty or repeated.
	header []string
	// hints is nil, or has one for each column.
	hints []hint
	// dropBlank drops the columns that have neither a name nor a value.
	dropBlank bool
	// separator is evidence of the decimal mark, in the formats that have one.
	separator string
	// each visits the records, which are as wide as the header. It is called more than once.
	// The slice of cells is valid only until visit returns.
	each func(ctx context.Context, visit func(line int, cells []string) error) error
}

// nullCell is the null of the formats that tell it from empty text. It is not UTF-8, so no text equals it.
const nullCell = "\xff"

// hint is what a format knows of a column beyond the text of its cells.
type hint struct {
	origin string
	// stated is the type that the file declares, if it does.
	stated catalog.Type
	// literals are the kinds of value that the file writes in the column.
	literals literal
	// serial marks a column of row numbers, which qis adds and no option touches.
	serial bool
}

// literal is a set of the ways in which a format writes values. Plain text is none of them.
type literal uint8

const (
	numberLiteral literal = 1 << iota
	// stringLiteral is quoted text, which is no number however it looks.
	stringLiteral
	// emptyLiteral is a string of no characters that is not a null.
	emptyLiteral
)

// known is the type of a column whatever its cells, or where that is Int, the narrowest that it may have.
func (h hint) known() catalog.Type {
	if h.serial {
		return catalog.Int.Type()
	}
	return h.stated
}

func (t *textTable) hint(position int) hint {
	if t.hints == nil {
		return hint{}
	}
	return t.hints[position]
}

// formatOf reads a file whose extension says nothing as delimited text.
func formatOf(name string) (format, error) {
	extension := extensionOf(name)
	if read, ok := formats[extension]; ok {
		return read, nil
	}
	switch extension {
	case ".xls", ".xlsb", ".ods", ".numbers":
		return nil, faultf(0, "%s files cannot be read: save the workbook as .xlsx or CSV", extension)
	case ".zip", ".tar", ".tgz", ".7z", ".bz2", ".xz", ".zst":
		return nil, faultf(0, "%s files cannot be read: unpack the data, or compress it with gzip", extension)
	case ".obo", ".ttl", ".nt":
		return nil, faultf(0, "%s files hold no tables: list an ontology under ontologies in qis.yaml", extension)
	case ".sql":
		return nil, faultf(0, "a SQL script cannot be served: run it in a database, and serve that")
	}
	return delimitedBy(","), nil
}

// HasKnownExtension reports whether the name of a file tells its format.
func HasKnownExtension(name string) bool { return formats[extensionOf(name)] != nil }

func unzippedName(name string) string {
	if strings.EqualFold(filepath.Ext(name), ".gz") {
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
