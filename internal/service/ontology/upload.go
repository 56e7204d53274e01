package ontology

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
)

// maxUnpacked bounds a gzipped upload, whose request says little of its size.
const maxUnpacked = 256 << 20

// upload gives a file gzipped, or for nil the one that the last release came as.
func (s *Service) upload(ctx context.Context, name string, last header, file []byte) ([]byte, error) {
	switch {
	case bytes.HasPrefix(file, []byte("\x1f\x8b")):
		return file, checkPacked(file)
	case file != nil:
		return pack(file)
	case last.Upload == "":
		return nil, errors.New("the catalog does not have its file: give the file too")
	}
	record, err := s.contents.Get(ctx, contentsKey(name, last.Upload))
	return record.Value, err
}

func checkPacked(file []byte) error {
	text, err := gzip.NewReader(bytes.NewReader(file))
	if err == nil {
		_, err = io.CopyN(io.Discard, text, maxUnpacked+1)
	}
	switch {
	case err == nil:
		return fmt.Errorf("it unpacks to more than %d MiB: an admin can load it from an address", maxUnpacked>>20)
	case errors.Is(err, io.EOF):
		return nil
	}
	return errors.New("it is a damaged gzip file")
}

func pack(file []byte) ([]byte, error) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(file)
	err = errors.Join(err, writer.Close())
	return packed.Bytes(), err
}

func uploadDigest(packed []byte) string {
	sum := sha256.Sum256(packed)
	return fmt.Sprintf("file %x", sum[:16])
}
