package format

import (
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf16"
)

const recordContinue = 0x003C

// biffRecord reads the fields of one record of an XLS workbook. Past its end it gives zeros, and sets err.
type biffRecord struct {
	kind int
	data []byte
	// continued is the data of the records that continue it.
	continued [][]byte
	err       error
}

// eachRecord visits the records of the part that starts a stream, but not those of the parts within it, such as charts.
func eachRecord(stream []byte, visit func(*biffRecord) error) error {
	for depth := 0; ; {
		r := &biffRecord{}
		r.kind, r.data, stream = cutRecord(stream)
		for kind, data, rest := cutRecord(stream); kind == recordContinue; kind, data, rest = cutRecord(stream) {
			r.continued = append(r.continued, data)
			stream = rest
		}
		switch {
		case r.kind < 0:
			return io.ErrUnexpectedEOF
		case r.kind == recordBegin:
			depth++
		case depth == 0:
			return errors.New("a part does not start where it should")
		case r.kind == recordEnd && depth == 1:
			return nil
		case r.kind == recordEnd:
			depth--
		}
		if depth > 1 {
			continue
		}
		if err := visit(r); err != nil {
			return err
		}
		if r.err != nil {
			return r.err
		}
	}
}

// cutRecord gives a kind of -1 where the stream has no whole record.
func cutRecord(stream []byte) (kind int, data, rest []byte) {
	const header = 4
	if len(stream) < header {
		return -1, nil, nil
	}
	end := header + int(binary.LittleEndian.Uint16(stream[2:]))
	if len(stream) < end {
		return -1, nil, nil
	}
	return int(binary.LittleEndian.Uint16(stream)), stream[header:end], stream[end:]
}

// more reports whether any data is left, and moves on to it.
func (r *biffRecord) more() bool {
	for len(r.data) == 0 && len(r.continued) > 0 {
		r.data = r.continued[0]
		r.continued = r.continued[1:]
	}
	return len(r.data) > 0
}

func (r *biffRecord) uint8() int {
	if !r.more() {
		r.err = io.ErrUnexpectedEOF
		return 0
	}
	value := r.data[0]
	r.data = r.data[1:]
	return int(value)
}

func (r *biffRecord) uint16() int { return r.uint8() | r.uint8()<<8 }

func (r *biffRecord) uint32() int { return r.uint16() | r.uint16()<<16 }

func (r *biffRecord) skip(bytes int) {
	for ; bytes > 0 && r.err == nil; bytes-- {
		r.uint8()
	}
}

// text reads a string of some length. Its characters take one byte or two, which each continuing record says anew.
func (r *biffRecord) text(length int) string {
	const wide, phonetic, rich, bytesInRun = 1, 4, 8, 4
	if length == 0 && !r.more() {
		return ""
	}
	flags := r.uint8()
	trailer := 0
	if flags&rich != 0 {
		trailer += bytesInRun * r.uint16()
	}
	if flags&phonetic != 0 {
		trailer += r.uint32()
	}
	var units []uint16
	for len(units) < length && r.err == nil {
		if len(r.data) == 0 {
			flags = r.uint8()
		}
		unit := r.uint8()
		if flags&wide != 0 {
			unit |= r.uint8() << 8
		}
		units = append(units, uint16(unit))
	}
	r.skip(trailer)
	return string(utf16.Decode(units))
}
