package format

import (
	"encoding/binary"
	"math"
	"os"

	"qis/sources/files/fault"
)

const chunkBytes = 8 << 10

// spool is a scratch file that holds many streams. With it a file is parsed once, in little memory, however many tables it has.
type spool struct {
	path string
	file *os.File
	size int64
	// check bounds the size, since entities and dictionaries let a small file stand for a great deal of text.
	check func(size int64) error
}

func (s *spool) Write(data []byte) (n int, err error) {
	if s.file == nil {
		if s.file, err = os.Create(s.path); err != nil {
			return 0, fault.Storage(err)
		}
	}
	n, err = s.file.Write(data)
	s.size += int64(n)
	return n, fault.Storage(err)
}

// entry is a text, and its place in the order of a file.
type entry struct {
	place, line int
	text        string
}

// stream is a list of entries. No entry spans two chunks.
type stream struct {
	chunks []chunk
	tail   []byte
}

type chunk struct {
	offset int64
	size   int
}

func (s *spool) add(to *stream, e entry) error {
	for _, number := range [...]int{e.place, e.line, len(e.text)} {
		to.tail = binary.AppendUvarint(to.tail, uint64(number))
	}
	to.tail = append(to.tail, e.text...)
	if len(to.tail) < chunkBytes {
		return nil
	}
	to.chunks = append(to.chunks, chunk{s.size, len(to.tail)})
	if _, err := s.Write(to.tail); err != nil {
		return err
	}
	to.tail = to.tail[:0]
	if cap(to.tail) > 2*chunkBytes {
		to.tail = nil
	}
	return s.check(s.size)
}

// pastEnd is the place of a cursor that has no entry left.
const pastEnd = math.MaxInt

// cursor stands on an entry of a stream.
type cursor struct {
	entry
	spool *spool
	rest  stream
	// data is the unread part of a chunk, and copied the whole of it, which the texts share.
	data   []byte
	copied string
	// failure is where the cursors of one read leave an error. They then stand past the end.
	failure *error
}

func (s *spool) open(from *stream, failure *error) *cursor {
	c := &cursor{spool: s, rest: *from, failure: failure}
	c.next()
	return c
}

func (c *cursor) next() {
	if len(c.data) == 0 && !c.refill() {
		c.entry = entry{place: pastEnd}
		return
	}
	c.place, c.line = c.number(), c.number()
	size := c.number()
	c.text, c.data = c.copied[len(c.copied)-len(c.data):][:size], c.data[size:]
}

func (c *cursor) number() int {
	value, size := binary.Uvarint(c.data)
	c.data = c.data[size:]
	return int(value)
}

func (c *cursor) refill() bool {
	if len(c.rest.chunks) == 0 {
		c.data, c.rest.tail = c.rest.tail, nil
	} else {
		data := make([]byte, c.rest.chunks[0].size)
		if _, err := c.spool.file.ReadAt(data, c.rest.chunks[0].offset); err != nil {
			*c.failure = fault.Storage(err)
			return false
		}
		c.data, c.rest.chunks = data, c.rest.chunks[1:]
	}
	c.copied = string(c.data)
	return len(c.data) > 0
}
