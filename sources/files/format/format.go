// Package format reads the bytes of a data file as tables of text cells: delimited text, workbooks, XML, JSON and Parquet.
// It asks package infer what a cell looks like only to find a header or a separator.
package format

import (
	"context"
	"path/filepath"
	"strings"

	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// reader finds the tables in a file. Types, keys and storage are the same for every format.
type reader func(ctx context.Context, in *Input) ([]*Table, error)

// formats holds the reader of each extension.
var formats = map[string]reader{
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

// Table is a table whose cells are still text.
type Table struct {
	Name string
	// Origin says where in its file the table lies. By it a later version of the table gets the same name.
	Origin string
	// Parent is the table whose rows these are nested in, if any.
	Parent string
	// Sheet names the sheet of a workbook, which may fail while the others are served. err is why it has already.
	Sheet string
	Err   error
	infer.Cells
}

// formatOf reads a file whose extension says nothing as delimited text.
func formatOf(name string) (reader, error) {
	extension := extensionOf(name)
	if read, ok := formats[extension]; ok {
		return read, nil
	}
	switch extension {
	case ".xls", ".xlsb", ".ods", ".numbers":
		return nil, fault.At(0, "%s files cannot be read: save the workbook as .xlsx or CSV", extension)
	case ".zip", ".tar", ".tgz", ".7z", ".bz2", ".xz", ".zst":
		return nil, fault.At(0, "%s files cannot be read: unpack the data, or compress it with gzip", extension)
	case ".obo", ".ttl", ".nt":
		return nil, fault.At(0, "%s files hold no tables: list an ontology under ontologies in qis.yaml", extension)
	case ".sql":
		return nil, fault.At(0, "a SQL script cannot be served: run it in a database, and serve that")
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

// TableNameOf drops the extensions of a file's name, and keeps other dots: "sales.2024.csv.gz" is "sales.2024".
func TableNameOf(fileName string) string {
	name := unzippedName(fileName)
	for {
		stem := strings.TrimSuffix(name, filepath.Ext(name))
		if stem == "" {
			return name
		}
		name = stem
		if formats[strings.ToLower(filepath.Ext(name))] == nil {
			return name
		}
	}
}
