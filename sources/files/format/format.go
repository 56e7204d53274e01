// Package format reads the bytes of a data file as tables of text cells: delimited text, workbooks, XML, JSON and Parquet.
// It asks package infer what a cell looks like only to find a header or a separator.
package format

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// reader finds the tables in a file. Types, keys and storage are the same for every format.
type reader func(ctx context.Context, in *Input) ([]*Table, error)

// formats holds the reader of each extension.
var formats = map[string]reader{
	".csv":        delimitedBy(",", nil),
	".psv":        delimitedBy("|", nil),
	".tsv":        delimitedBy("\t", nil),
	".tab":        delimitedBy("\t", nil),
	".txt":        delimitedBy("\t", nil),
	".gaf":        delimitedBy("\t", gaf),
	".vcf":        delimitedBy("\t", vcf),
	".gff":        delimitedBy("\t", gff),
	".gff3":       delimitedBy("\t", gff),
	".gtf":        delimitedBy("\t", gtf),
	".bed":        delimitedBy("\t", bed),
	".bedgraph":   delimitedBy("\t", bedGraph),
	".broadpeak":  delimitedBy("\t", broadPeak),
	".narrowpeak": delimitedBy("\t", narrowPeak),
	".xml":        readXML,
	".rdf":        readXML,
	".owl":        readXML,
	".rss":        readXML,
	".atom":       readXML,
	".json":       readJSON,
	".jsonl":      readJSONLines,
	".ndjson":     readJSONLines,
	".xlsx":       readWorkbook,
	".xlsm":       readWorkbook,
	".xls":        readOldWorkbook,
	".ods":        readOpenDocument,
	".parquet":    readParquet,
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
	case ".xlsb", ".numbers":
		return nil, fault.At(0, "%s files cannot be read: save the workbook as .xlsx or CSV", extension)
	case ".zip", ".tar", ".tgz", ".7z", ".bz2", ".xz", ".zst":
		return nil, fault.At(0, "%s files cannot be read: unpack the data, or compress it with gzip", extension)
	case ".obo", ".ttl", ".nt":
		return nil, fault.At(0, "%s files hold no tables: list an ontology under ontologies in qis.yaml", extension)
	case ".sql":
		return nil, fault.At(0, "a SQL script cannot be served: run it in a database, and serve that")
	}
	return delimitedBy(",", nil), nil
}

// WhyUnknown says why a file that has no known extension is passed over in a folder.
func WhyUnknown(name string) string {
	if _, err := formatOf(name); err != nil {
		return err.Error()
	}
	return "its extension is not that of a data file: to read it as delimited text, make it a source of its own"
}

// HasKnownExtension reports whether the name of a file tells its format.
func HasKnownExtension(name string) bool { return formats[extensionOf(name)] != nil }

func unzippedName(name string) string {
	if extension := filepath.Ext(name); strings.EqualFold(extension, ".gz") || strings.EqualFold(extension, ".bgz") {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

func extensionOf(name string) string { return strings.ToLower(filepath.Ext(unzippedName(name))) }

// innerExtensions are those that a table's name loses before the last one too, as in "genes.csv.txt".
// The list is fixed, since a longer one would rename tables.
var innerExtensions = strings.Fields(".csv .psv .tsv .tab .txt .gaf .xml .rdf .owl .rss .atom .json .jsonl .ndjson .xlsx .xlsm .parquet")

// TableNameOf drops the extensions of a file's name, and keeps other dots: "sales.2024.csv.gz" is "sales.2024".
func TableNameOf(fileName string) string {
	name := unzippedName(fileName)
	for {
		stem := strings.TrimSuffix(name, filepath.Ext(name))
		if stem == "" {
			return name
		}
		name = stem
		if !slices.Contains(innerExtensions, strings.ToLower(filepath.Ext(name))) {
			return name
		}
	}
}
