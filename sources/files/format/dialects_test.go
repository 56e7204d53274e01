package format_test

import (
	"strings"
	"testing"

	"qis/catalog"
	"qis/sources/files"
	"qis/sources/files/testkit"
)

type answers = map[string]string

func TestAStrayQuoteLosesNoRow(t *testing.T) {
	const dittos = "k\tnote\na\t\"\nb\tfine\nc\t\"\n"
	testkit.Check(t, "t.tsv", map[string]testkit.Case{
		"a pair":   {Content: "id\tnote\n1\t\"\n2\tfine\n3\t\"\n4\tok", Want: `id:Int|note:String / 1|" / 2|fine / 3|" / 4|ok`},
		"unclosed": {Content: "id\tnote\n1\t\"big\n2\t\"x\"\n", Want: `id:Int|note:String / 1|"big / 2|"x"`},
		"no sign": {Content: dittos, Want: `k:String|note:String / a|" / b|fine / c|"`, Asked: "t:quotes",
			Answered: answers{"quoted": "k:String|note:String / a|\nb\tfine\nc\t", "plain": `k:String|note:String / a|" / b|fine / c|"`}},
		"stated":      {Content: dittos, Options: files.Options{Quote: "none"}, Want: `k:String|note:String / a|" / b|fine / c|"`},
		"a real span": {Content: "id\tnote\n1\t\"two\nlines\"\n", Want: "id:Int|note:String / 1|two\nlines"},
	})
	testkit.Check(t, "t.csv", map[string]testkit.Case{
		"a pair": {Content: "id,note\n1,\"\n2,fine\n3,\"\n", Want: "id:Int|note:String / 1|\n2,fine\n3,", Asked: "t:quotes",
			Answered: answers{"plain": `id:Int|note:String / 1|" / 2|fine / 3|"`}},
		"an address":  {Content: "who,at\nAnn,\"1 High St\nLeeds, UK\"\n", Want: "who:String|at:String / Ann|1 High St\nLeeds, UK"},
		"apostrophes": {Content: "a,b\n'x,''y',\"z\n", Options: files.Options{Quote: "'"}, Want: `a:String|b:String / x,'y|"z`},
	})
}

func TestWhatRAndPandasWrite(t *testing.T) {
	const want = "column_1:String|mean:Float|note:String / TP53|10.5|a \"b\" c / EGFR|∅|x"
	testkit.Check(t, "t.txt", map[string]testkit.Case{
		"write.table": {Content: "\"mean\" \"note\"\n\"TP53\" 10.5 \"a \\\"b\\\" c\"\n\"EGFR\" NA \"x\"\n", Want: want},
		"with tabs":   {Content: "mean\tnote\nTP53\t10.5\ta \"b\" c\nEGFR\tNA\tx\n", Want: want},
		"write.csv":   {Content: "\"\",\"mean\",\"note\"\n\"TP53\",10.5,\"a \"\"b\"\" c\"\n\"EGFR\",NA,\"x\"\n", Want: want},
		"write.csv2":  {Content: "\"\";\"mean\";\"note\"\n\"TP53\";10,5;\"a \"\"b\"\" c\"\n\"EGFR\";NA;\"x\"\n", Want: want},
		"to_csv":      {Content: ",mean,note\nTP53,10.5,\"a \"\"b\"\" c\"\nEGFR,,x\n", Want: want},
		"one row":     {Content: "baseMean\tpadj\nTP53\t10.5\t0.01", Want: "column_1:String|baseMean:Float|padj:Float / TP53|10.5|0.01"},
		"a vector":    {Content: "\"x\"\n\"1\" 5\n\"2\" 6\n", Want: "column_1:Int|x:Int / 1|5 / 2|6"},
		"no quotes":   {Content: "a b\nr1 1 2\nr2 3 4\n", Want: "column_1:String|a:Int|b:Int / r1|1|2 / r2|3|4"},

		"a last separator": {Content: "a\tb\n1\t2\t\n3\t4\t\n", Want: "a:Int|b:Int / 1|2 / 3|4"},
		"units":            {Content: "body mass\n5 kg\n6 kg\n", Want: "body mass:String / 5 kg / 6 kg"},
	})
}

func TestLinesThatAreNoWholeRows(t *testing.T) {
	const rows, want = "id,n,note\n1,2,a\n2,3,b\n", "id:Int|n:Int|note:String / 1|2|a / 2|3|b"
	testkit.Check(t, "t.csv", map[string]testkit.Case{
		"a short row":       {Content: "id,n,note\n1,2\n2,3,x", Want: "id:Int|n:Int|note:String / 1|2|∅ / 2|3|x"},
		"a broken row":      {Content: "id,note,n\n1,a\nb,2\n3,c,4\n", Want: "id:String|note:String|n:Int / 1|a|∅ / b|2|∅ / 3|c|4", Asked: "t:split"},
		"comments":          {Content: "id,n,note\n1,2,a\n# checked, twice\n#later\n2,3,b\n", Want: want},
		"a row with a mark": {Content: "id,n\n#1,2\n# 2,3\n#3\n", Want: "id:String|n:Int / #1|2 / # 2|3 / #3|∅"},
		"stated comments":   {Content: "% top\nid,n,note\n1,2,a\n//9,9,c\n2,3,b\n", Options: files.Options{Comments: []string{"//", "%"}}, Want: want},
		"footnotes":         {Content: rows + "\nValues are the means of three.\na Adjusted\n", Want: want},
		"a marked note":     {Content: rows + "* p < 0.05, adjusted", Want: want},
		"a padded note": {Content: rows + ",,\nNote: the means of three,,\n", Want: want, Asked: "t:footnotes",
			Answered: answers{"footnotes": want}},
		"a close note":        {Content: rows + "Exported by the lab system\n", Want: want, Asked: "t:footnotes"},
		"a row after a blank": {Content: rows + "\n3,,\n", Want: want + " / 3|∅|∅"},
		"alleles":             {Content: "allele,n\n*1,2\n\n*4,\n", Want: "allele:String|n:Int / *1|2 / *4|∅"},
	})
	for content, cause := range map[string]string{
		"id,n,note\n1,2,a\n2,3":                   "cut short",
		"Weights, by lab, 2024\nid,v\n1,2\n3,4\n": "header_row",
		"a\tb\nr\t1\t2\ns\t3\n":                   "cells",
	} {
		testkit.ExpectError(t, testkit.RefusalOf(t, "t.csv", content, files.Options{}), cause)
	}
}

func TestASeriesMatrixOfGEO(t *testing.T) {
	const matrix = "!Series_title\t\"x\n\n!Sample_title\t\"a\"\t\"b\"\n!series_matrix_table_begin\n\"ID_REF\"\t\"GSM1\"\t\"GSM2\"\n"
	testkit.Check(t, "t.txt", map[string]testkit.Case{
		"rows": {Content: matrix + "\"p1\"\t5.1\tnull\n\"p2\"\t\t6.2\n!series_matrix_table_end", Want: "ID_REF:String|GSM1:Float|GSM2:Float / p1|5.1|∅ / p2|∅|6.2"},
		"none": {Content: matrix + "!series_matrix_table_end\n", Want: "ID_REF:String|GSM1:String|GSM2:String"},
	})
	testkit.ExpectError(t, testkit.RefusalOf(t, "t.txt", matrix+"\"p1\"\t1\t2\n", files.Options{}), "cut short")
}

func TestFormatsOfGenomicsHaveTheirOwnNames(t *testing.T) {
	tabbed := strings.NewReplacer("|", "\t").Replace
	const gaf = "!gaf-version: 2.2\nUniProtKB|P1|A|enables|GO:1|PMID:1|IDA||F|\"name|1|protein|taxon:9606|20240131|X||\n"
	for name, c := range map[string]testkit.Case{
		"t.vcf": {Content: "##fileformat=VCFv4.2\n##INFO=<D=\"a\n#CHROM|POS|ID|REF|ALT|QUAL|FILTER|INFO|FORMAT|s1\n1|5|.|T|A|.|PASS|DP=1|AD|7,10\n",
			Want: "CHROM:String|POS:Int|ID:String|REF:String|ALT:String|QUAL:Float|FILTER:String|INFO:String|FORMAT:String|s1:String / 1|5|.|T|A|∅|PASS|DP=1|AD|7,10"},
		"t.gff3": {Content: "##gff-version 3\n1|x|gene|1|9|.|+|.|ID=a\n###\n##FASTA\n>1\nACGT\n",
			Want: "seqid:String|source:String|type:String|start:Int|end:Int|score:Float|strand:String|phase:Int|attributes:String / 1|x|gene|1|9|∅|+|∅|ID=a"},
		"t.gtf": {Content: "#!genome\n1|x|CDS|1|9|0.5|-|2|gene_id \"a\";\n",
			Want: `seqname:String|source:String|feature:String|start:Int|end:Int|score:Float|strand:String|frame:Int|attribute:String / 1|x|CDS|1|9|0.5|-|2|gene_id "a";`},
		"t.bed": {Content: "browser position chr1\ntrack name=\"a b\"\nchr1|0|9|a|5|+|1.5\n",
			Want: "chrom:String|chromStart:Int|chromEnd:Int|name:String|score:Int|strand:String|column_7:Float / chr1|0|9|a|5|+|1.5"},
		"t.BED":    {Content: "chr1 0 9\n", Want: "chrom:String|chromStart:Int|chromEnd:Int / chr1|0|9"},
		"t.bed.gz": {Content: "chr|from|to\nchr1|0|9\n", Want: "chr:String|from:Int|to:Int / chr1|0|9"},
	} {
		c.Content = tabbed(c.Content)
		testkit.Check(t, name, map[string]testkit.Case{name: c})
	}
	got := testkit.Loaded(t, "t.gaf", tabbed(gaf), files.Options{})
	if !strings.Contains(got, "|go_id:String|") || !strings.Contains(got, `|"name|1|protein|taxon:9606|2024-01-31|`) {
		t.Error(got)
	}
	byPosition := &catalog.Schema{Tables: []*catalog.CapturedTable{{
		TableDef: catalog.TableDef{Name: catalog.TableName{Name: "t"}},
		Columns:  []catalog.ColumnDef{{Name: "column_1", Type: catalog.String.Type()}},
	}}}
	c := testkit.Open(t, testkit.Write(t, t.TempDir(), "t.gaf", tabbed(gaf)), files.Options{})
	testkit.Expect(t, testkit.Capture(t, c, byPosition).Tables[0].Columns[4].Name, "column_5")
}

func TestWhatIsEmptyInNestedFiles(t *testing.T) {
	testkit.Check(t, "t.json", map[string]testkit.Case{"no items": {Content: "[]", Want: "_row:Int"}})
	testkit.Check(t, "b.xml", map[string]testkit.Case{"a flag": {Content: `<r><t id="1"><done/></t><t id="2"/></r>`, Want: "id:Int|done:String / 1| / 2|∅"}})
}
