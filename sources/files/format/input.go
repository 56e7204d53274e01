package format

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// File is a data file.
type File struct {
	Path string
	// Table is the name of the file less its extensions.
	Table string
	Size  int64
}

// Name is that of the file within its folder.
func (f File) Name() string { return filepath.Base(f.Path) }

// Input is a file that is being loaded, with what its format needs to read it.
type Input struct {
	*Settings
	File     File
	Progress Progress
	names    *tableNames
	spool    *spool
}

// NewInput does no I/O. spoolPath is where a scratch file may be made, which Close deletes.
func NewInput(file File, s *Settings, around Surroundings, spoolPath string) *Input {
	// The spool's own numbers can take several times the room of the shortest values.
	const overhead = 4
	check := func(size int64) error { return s.Limits.checkUnzipped(size/overhead, file.Size) }
	names := &tableNames{Surroundings: around, file: file, used: map[string]bool{}}
	return &Input{Settings: s, File: file, names: names, spool: &spool{path: spoolPath, check: check}}
}

// Tables finds the tables of the file. Their cells can be read until Close.
func (in *Input) Tables(ctx context.Context) ([]*Table, error) {
	read, err := formatOf(in.File.Name())
	if err != nil {
		return nil, err
	}
	if err := in.Limits.checkSize(in.File.Size); err != nil {
		return nil, err
	}
	tables, err := read(ctx, in)
	for _, table := range tables {
		if table.Inquiry == nil {
			table.Inquiry = in.inquiryOf(table.Name)
		}
	}
	return tables, err
}

func (in *Input) inquiryOf(table string) *infer.Inquiry {
	return &infer.Inquiry{Table: table, Answers: in.names.Previous.Answers}
}

// Close deletes the scratch file. If that fails, the file goes with its folder in the end.
func (in *Input) Close() {
	if in.spool.file != nil {
		_ = errors.Join(in.spool.file.Close(), os.Remove(in.spool.path))
	}
}

// read passes the file's bytes, unzipped, to use. Gzip goes by content, since browsers and servers unzip files and keep their names.
func (in *Input) read(ctx context.Context, use func(io.Reader) error) error {
	file, err := os.Open(in.File.Path)
	if err != nil {
		return fault.WithoutPath(err)
	}
	defer file.Close()
	in.Progress.begin(in.File.Size)
	raw := &meter{ctx: ctx, from: file, check: func(count int64) error {
		in.Progress.reach(count)
		return in.Limits.checkSize(count)
	}}
	buffered := bufio.NewReaderSize(raw, 32<<10)
	if start, _ := buffered.Peek(len(gzipMagic)); string(start) != gzipMagic {
		return use(buffered)
	}
	unzipper, err := gzip.NewReader(buffered)
	if err != nil {
		return asZipFault(ctx, err)
	}
	return use(&meter{ctx: ctx, from: unzipper, zipped: true, check: func(count int64) error {
		return in.Limits.checkUnzipped(count, raw.count)
	}})
}

// readAt is read for the formats that need to seek.
func (in *Input) readAt(ctx context.Context, use func(*io.SectionReader) error) error {
	if in.File.Size == 0 {
		return fault.At(0, "the file is empty")
	}
	file, err := os.Open(in.File.Path)
	if err != nil {
		return fault.WithoutPath(err)
	}
	defer file.Close()
	start := make([]byte, len(gzipMagic))
	if _, err := file.ReadAt(start, 0); err != nil || string(start) != gzipMagic {
		return use(io.NewSectionReader(file, 0, in.File.Size))
	}
	return in.read(ctx, func(content io.Reader) error {
		size, err := io.Copy(in.spool, content)
		if err != nil {
			return err
		}
		return use(io.NewSectionReader(in.spool.file, in.spool.size-size, size))
	})
}

const gzipMagic = "\x1f\x8b"

// meter stops reading where check fails on the count of bytes, and at the end of a context.
type meter struct {
	ctx    context.Context
	from   io.Reader
	check  func(count int64) error
	count  int64
	zipped bool
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.from.Read(p)
	m.count += int64(n)
	if err := m.check(m.count); err != nil {
		return 0, err
	}
	if err != nil && !errors.Is(err, io.EOF) && m.zipped {
		return n, asZipFault(m.ctx, err)
	}
	return n, err
}

func asZipFault(ctx context.Context, err error) error {
	if explained(ctx, err) {
		return err
	}
	return fault.At(0, "the zipped data is damaged or cut short (%v)", err)
}

// explained tells our own errors, which pass through a parser, from the parser's.
func explained(ctx context.Context, err error) bool {
	_, ofDisk := errors.AsType[*fs.PathError](err)
	return ofDisk || fault.Find(err) != nil || ctx.Err() != nil
}

// tokenGuard keeps a parser from holding one endless token in memory. Its user zeroes count after each token.
func tokenGuard(ctx context.Context, content io.Reader, limit *int64) *meter {
	return &meter{ctx: ctx, from: content, check: func(count int64) error {
		if count > *limit {
			return fault.At(0, "a value is longer than the limit of %s", bytesText(*limit))
		}
		return nil
	}}
}
