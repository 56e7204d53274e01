package format

import (
	"slices"
	"strings"

	"qis/catalog"
	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// profile is a format of genomics that is tab-separated text, with no quoting.
type profile struct {
	// columns are the names that the format gives, each with ":" and a type where its cells must not decide that.
	columns string
	// ignored are the starts of the lines that are no rows, and last that of the line which ends the table.
	ignored []string
	last    string
	// headerMark starts the line that names the columns, where the format has one.
	headerMark string
	// rest is the type of the columns that the format does not name, or 0 where their cells decide.
	rest catalog.Kind
	// standard, if set, says how many of the names apply to a table of some width.
	standard func(width int) int
}

const bedStart = "chrom:String chromStart chromEnd "

var (
	bedIgnored = []string{"#", "track ", "track\t", "browser "}

	vcf = &profile{
		columns: "CHROM:String POS ID:String REF:String ALT:String QUAL:Float FILTER:String INFO:String",
		ignored: []string{"##"}, headerMark: "#CHROM", rest: catalog.String,
	}
	gff = &profile{
		columns: "seqid:String source:String type:String start end score:Float strand:String phase:Int attributes:String",
		ignored: []string{"#"}, last: "##FASTA",
	}
	gtf = &profile{
		columns: "seqname:String source:String feature:String start end score:Float strand:String frame:Int attribute:String",
		ignored: []string{"#"},
	}
	gaf = &profile{
		columns: "db:String db_object_id:String db_object_symbol:String qualifier:String go_id:String db_reference:String evidence_code:String " +
			"with_from:String aspect:String db_object_name:String db_object_synonym:String db_object_type:String taxon:String date:Date " +
			"assigned_by:String annotation_extension:String gene_product_form_id:String",
		ignored: []string{"!"},
	}
	bed = &profile{
		columns: bedStart + "name:String score strand:String thickStart thickEnd itemRgb:String blockCount blockSizes:String blockStarts:String",
		ignored: bedIgnored,
		standard: func(width int) int {
			if slices.Contains([]int{8, 9, 12}, width) {
				return width
			}
			return 6 // the other widths have columns of their own
		},
	}
	bedGraph   = &profile{columns: bedStart + "dataValue", ignored: bedIgnored}
	broadPeak  = &profile{columns: bedStart + "name:String score strand:String signalValue pValue qValue", ignored: bedIgnored}
	narrowPeak = &profile{columns: broadPeak.columns + " peak", ignored: bedIgnored}
)

// profileNamedBy is the profile that a file's first line declares, or nil.
func profileNamedBy(line string) *profile {
	switch {
	case strings.HasPrefix(line, "##fileformat=VCF"):
		return vcf
	case strings.HasPrefix(line, "##gff-version 3"):
		return gff
	case strings.HasPrefix(line, "!gaf-version"):
		return gaf
	}
	return nil
}

// layout finds the first row or the header. It is nil for a file that only has the format's extension.
func (p *profile) layout(lines *lineReader) (*layout, error) {
	line, err := lines.next()
	for err == nil && (startsWithAny(line, p.ignored) || strings.TrimSpace(line) == "") {
		line, err = lines.next()
	}
	if err != nil && !isEnd(err) {
		return nil, err
	}
	l := &layout{separator: "\t", line: lines.number, profile: p, last: p.last}
	defined := strings.Fields(p.columns)
	width := len(defined)
	switch {
	case err != nil && lines.number == 0:
		return nil, fault.At(1, "the file is empty")
	case err != nil && p.headerMark == "":
		l.line++ // there are no rows
	case !strings.HasPrefix(line, p.headerMark):
		return nil, fault.At(lines.number, "the line that starts with %s is missing", p.headerMark)
	default:
		if !strings.Contains(line, "\t") && strings.HasPrefix(p.columns, bedStart) {
			l.separator = " "
		}
		cells := strings.Split(withoutEnding(line), l.separator)
		if p.headerMark != "" {
			l.header = cells
			l.named = true
		} else if !p.fits(cells) {
			return nil, nil
		}
		if p.standard != nil || l.named || len(cells) > width {
			width = len(cells)
		}
	}
	if p.standard != nil {
		defined = defined[:min(p.standard(width), width)]
	}
	l.describe(defined, width, p.rest)
	return l, nil
}

// fits reports whether the first line that is no comment is a row of the format, and not a header that someone has added.
func (p *profile) fits(cells []string) bool {
	const leastCells = 3
	for i, column := range strings.Fields(p.columns) {
		if strings.HasSuffix(column, "tart") || strings.HasPrefix(column, "date") {
			return len(cells) >= leastCells && i < len(cells) && infer.AllDigits(cells[i])
		}
	}
	return false
}

// describe gives a layout the names and types of a format's columns.
func (l *layout) describe(defined []string, width int, rest catalog.Kind) {
	if l.header == nil {
		l.header = make([]string, width)
	}
	l.hints = make([]infer.Hint, width)
	kinds := map[string]catalog.Kind{"String": catalog.String, "Float": catalog.Float, "Int": catalog.Int, "Date": catalog.Date}
	for i := range width {
		kind := rest
		if i < len(defined) {
			name, typeName, _ := strings.Cut(defined[i], ":")
			l.header[i] = name
			kind = kinds[typeName]
		}
		if kind != 0 {
			l.hints[i].Stated = kind.Type()
		}
	}
}
