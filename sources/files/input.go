package files

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
)

// input is a file that is being loaded, with what its format needs to read it.
type input struct {
	*settings
	file     dataFile
	names    *tableNames
	spool    *spool
	progress *progress
}

// read passes the file's bytes, unzipped, to use. Gzip goes by content, since browsers and servers unzip files and keep their names.
func (in *input) read(ctx context.Context, use func(io.Reader) error) error {
	file, err := os.Open(in.file.path)
	if err != nil {
		return withoutPath(err)
	}
	defer file.Close()
	in.progress.begin(in.file.size)
	raw := &meter{ctx: ctx, from: file, check: func(count int64) error {
		in.progress.reach(count)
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
func (in *input) readAt(ctx context.Context, use func(*io.SectionReader) error) error {
	if in.file.size == 0 {
		return faultf(0, "the file is empty")
	}
	file, err := os.Open(in.file.path)
	if err != nil {
		return withoutPath(err)
	}
	defer file.Close()
	start := make([]byte, len(gzipMagic))
	if _, err := file.ReadAt(start, 0); err != nil || string(start) != gzipMagic {
		return use(io.NewSectionReader(file, 0, in.file.size))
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
	return faultf(0, "the zipped data is damaged or cut short (%v)", err)
}

// explained tells our own errors, which pass through a parser, from the parser's.
func explained(ctx context.Context, err error) bool {
	_, ofDisk := errors.AsType[*fs.PathError](err)
	_, ofFile := errors.AsType[*fault](err)
	return ofDisk || ofFile || ctx.Err() != nil
}

// tokenGuard keeps a parser from holding one endless token in memory. Its user zeroes count after each token.
func tokenGuard(ctx context.Context, content io.Reader, limit *int64) *meter {
	return &meter{ctx: ctx, from: content, check: func(count int64) error {
		if count > *limit {
			return faultf(0, "a value is longer than the limit of %s", bytesText(*limit))
		}
		return nil
	}}
}
