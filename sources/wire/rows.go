package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// A stream of rows is frames: a tag, the length of the rest as a varint, and the rest.
const (
	// rowsTag holds a count of rows, and then their cells, each as a varint and any text.
	rowsTag = 'R'
	// endTag holds an End, as JSON. Without one the stream has been cut.
	endTag = 'E'
)

// The varint of a cell is one of these, or else its length plus firstLength.
const (
	nullCell = iota
	unreadableCell
	firstLength
)

const (
	// batchBytes and batchRows are how much waits before it is sent.
	batchBytes, batchRows = 32 << 10, 4096
	maxFrameBytes         = 1 << 30
)

// End closes a stream.
type End struct {
	Rows int `json:"rows"`
	// Notices declare a stale file, and values that did not fit their types other than those marked in the rows.
	Notices []query.Notice `json:"notices,omitempty"`
	// Error, if it is set, voids the rows before it.
	Error *Error `json:"error,omitempty"`
}

// RowWriter is a sources.Sink that writes a stream.
type RowWriter struct {
	out           io.Writer
	cells, frame  []byte
	unreadable    map[int]bool
	waiting, sent int
}

// NewRowWriter gives out one Write for each frame.
func NewRowWriter(out io.Writer) *RowWriter { return &RowWriter{out: out, unreadable: map[int]bool{}} }

// Unreadable implements sources.Sink.
func (w *RowWriter) Unreadable(column int) { w.unreadable[column] = true }

// Row implements sources.Sink.
func (w *RowWriter) Row(values []scalar.Value) error {
	for i, value := range values {
		switch {
		case value != nil:
			w.cells = append(binary.AppendUvarint(w.cells, uint64(len(value)+firstLength)), value...)
		case w.unreadable[i]:
			w.cells = append(w.cells, unreadableCell)
		default:
			w.cells = append(w.cells, nullCell)
		}
	}
	clear(w.unreadable)
	w.waiting++
	if w.waiting < batchRows && len(w.cells) < batchBytes {
		return nil
	}
	w.frameRows()
	return w.send()
}

// Started reports whether any rows have gone out.
func (w *RowWriter) Started() bool { return w.sent > 0 }

// End sends the rows that wait, and closes the stream.
func (w *RowWriter) End(notices []query.Notice, failure *Error) error {
	if w.waiting > 0 && failure == nil {
		w.frameRows()
	}
	end, _ := json.Marshal(End{w.sent, notices, failure}) // it holds only strings and numbers
	w.frame = append(binary.AppendUvarint(append(w.frame, endTag), uint64(len(end))), end...)
	return w.send()
}

func (w *RowWriter) frameRows() {
	count := binary.AppendUvarint(nil, uint64(w.waiting))
	w.frame = binary.AppendUvarint(append(w.frame, rowsTag), uint64(len(count)+len(w.cells)))
	w.frame = append(append(w.frame, count...), w.cells...)
	w.sent += w.waiting
	w.waiting = 0
	w.cells = w.cells[:0]
}

func (w *RowWriter) send() error {
	_, err := w.out.Write(w.frame)
	w.frame = w.frame[:0]
	return err
}

// ErrStream is in the error for a stream that is cut or garbled.
var ErrStream = errors.New("the stream of rows is broken")

type rowReader struct {
	in    *bufio.Reader
	frame bytes.Buffer
}

var rowReaders = sync.Pool{New: func() any { return &rowReader{in: bufio.NewReader(nil)} }}

// ReadRows gives the rows of a stream to sink. Its error is the sink's, unchanged, or holds ErrStream.
func ReadRows(in io.Reader, types []catalog.Type, sink sources.Sink) (*End, error) {
	r := rowReaders.Get().(*rowReader)
	r.in.Reset(in)
	defer func() {
		r.in.Reset(nil)
		if r.frame.Cap() <= 4*batchBytes {
			rowReaders.Put(r)
		}
	}()
	for total := 0; ; {
		tag, err := r.next()
		if err != nil {
			return nil, fmt.Errorf("%w: it was cut after %d rows: %w", ErrStream, total, err)
		}
		if tag == endTag {
			end := &End{}
			if err := json.Unmarshal(r.frame.Bytes(), end); err != nil || end.Rows != total {
				return nil, fmt.Errorf("%w: its end does not bear out its %d rows", ErrStream, total)
			}
			return end, nil
		}
		count, err := deliver(r.frame.Bytes(), types, sink)
		if err != nil {
			return nil, err
		}
		total += count
	}
}

// next takes memory only as the bytes of a frame arrive, whatever length it claims.
func (r *rowReader) next() (tag byte, err error) {
	if tag, err = r.in.ReadByte(); err != nil {
		return 0, err
	}
	size, err := binary.ReadUvarint(r.in)
	if err != nil {
		return 0, err
	}
	if size > maxFrameBytes || tag != rowsTag && tag != endTag {
		return 0, errors.New("what follows is not a frame")
	}
	r.frame.Reset()
	_, err = io.CopyN(&r.frame, r.in, int64(size))
	return tag, err
}

var errFrame = fmt.Errorf("%w: a frame does not hold the rows that it counts", ErrStream)

func deliver(frame []byte, types []catalog.Type, sink sources.Sink) (int, error) {
	count, width := binary.Uvarint(frame)
	if width <= 0 || count == 0 || count > batchRows {
		return 0, errFrame
	}
	frame = frame[width:]
	values := make([]scalar.Value, len(types))
	for range count {
		for i, t := range types {
			cell, width := binary.Uvarint(frame)
			if width <= 0 || cell > uint64(len(frame)-width+firstLength) {
				return 0, errFrame
			}
			frame = frame[width:]
			values[i] = nil
			if cell == unreadableCell {
				sink.Unreadable(i)
			}
			if cell < firstLength {
				continue
			}
			size := cell - firstLength
			values[i] = frame[:size:size]
			frame = frame[size:]
			if !plausible(t, values[i]) {
				return 0, fmt.Errorf("%w: column %d holds what is not a %s", ErrStream, i, t)
			}
		}
		if err := sink.Row(values); err != nil {
			return 0, err
		}
	}
	if len(frame) > 0 {
		return 0, errFrame
	}
	return int(count), nil
}
