package filetest

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"
)

func asOpenDocument(t testing.TB, table Table) string {
	var rows strings.Builder
	for _, row := range append([][]string{table.Header}, table.Rows...) {
		rows.WriteString("<table-row>")
		for _, cell := range row {
			if isInteger(cell) {
				fmt.Fprintf(&rows, `<table-cell value-type="float" value="%s"/>`, cell)
			} else {
				fmt.Fprintf(&rows, `<table-cell value-type="string"><p>%s</p></table-cell>`, escaped(t, cell))
			}
		}
		rows.WriteString(`<table-cell number-columns-repeated="1000"/></table-row>`)
	}
	return OpenDocument(t, `<table name="`+escaped(t, table.Name)+`">`+rows.String()+"</table>")
}

// OpenDocument is a spreadsheet with some XML as its content.
func OpenDocument(t testing.TB, content string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	part, err := archive.Create("content.xml")
	check(t, err)
	_, err = part.Write([]byte("<document-content>" + content + "</document-content>"))
	check(t, err)
	check(t, archive.Close())
	return out.String()
}

// packed is the little-endian bytes of some values of fixed sizes.
func packed(values ...any) (data []byte) {
	for _, value := range values {
		data, _ = binary.Append(data, binary.LittleEndian, value) // the sizes are fixed
	}
	return data
}

// Record is one record of an XLS workbook.
func Record(kind uint16, fields ...any) []byte {
	data := packed(fields...)
	return packed(kind, uint16(len(data)), data)
}

func asOldWorkbook(t testing.TB, table Table) string {
	const number, text, wide, longest, exactDigits = 0x0203, 0x0204, uint8(1), 4000, 15
	var records []byte
	for r, row := range append([][]string{table.Header}, table.Rows...) {
		for c, cell := range row {
			units := utf16.Encode([]rune(cell))
			if len(units) > longest || r > math.MaxUint16 {
				t.Skip("the table is too large for XLS")
			}
			if value, _ := strconv.ParseFloat(cell, 64); isInteger(cell) && len(cell) <= exactDigits {
				records = append(records, Record(number, uint16(r), uint16(c), uint16(0), value)...)
			} else {
				records = append(records, Record(text, uint16(r), uint16(c), uint16(0), uint16(len(units)), wide, units)...)
			}
		}
	}
	return OldWorkbook(table.Name, nil, records)
}

// OldWorkbook is an XLS file with some records of the whole workbook, and those of its one sheet.
func OldWorkbook(name string, globals, cells []byte) string {
	begin, end := Record(0x0809, uint16(0x0600), uint16(0)), Record(0x000A)
	units := utf16.Encode([]rune(name))
	entry := func(start int) []byte {
		return Record(0x0085, uint32(start), uint16(0), uint8(len(units)), uint8(1), units)
	}
	start := len(begin) + len(globals) + len(entry(0)) + len(end)
	return compoundFile(slices.Concat(begin, globals, entry(start), end, begin, cells, end))
}

// compoundFile has the header, the table of sectors, the directory, and then the stream, in sectors of 512 bytes.
func compoundFile(stream []byte) string {
	const sector, links, leastStream = 512, 128, 4096
	const free, endOfChain, holdsLinks = uint32(0xFFFFFFFF), uint32(0xFFFFFFFE), uint32(0xFFFFFFFD)
	stream = append(stream, make([]byte, leastStream+sector-len(stream)%sector)...)
	sectors := len(stream) / sector
	tables := sectors/(links-1) + 1
	chain := append(slices.Repeat([]uint32{holdsLinks}, tables), endOfChain)
	for range sectors - 1 {
		chain = append(chain, uint32(len(chain)+1))
	}
	chain = append(chain, endOfChain)
	chain = append(chain, slices.Repeat([]uint32{free}, tables*links-len(chain))...)
	places := slices.Repeat([]uint32{free}, 109)
	for i := range tables {
		places[i] = uint32(i)
	}
	entry := func(name string, kind uint8, child, first uint32, size int) []byte {
		var spelled [32]uint16
		copy(spelled[:], utf16.Encode([]rune(name)))
		return packed(spelled, uint16(2*len(name)+2), kind, uint8(1), free, free, child, [36]byte{}, first, uint64(size))
	}
	header := packed(uint64(0xE11AB1A1E011CFD0), [16]byte{}, []uint16{0x3E, 3, 0xFFFE, 9, 6}, [10]byte{},
		[]uint32{uint32(tables), uint32(tables), 0, leastStream, endOfChain, 0, endOfChain, 0}, places)
	directory := packed(entry("Root Entry", 5, 1, endOfChain, 0), entry("Workbook", 2, free, uint32(tables+1), len(stream)), [256]byte{})
	return string(packed(header, chain, directory, stream))
}
