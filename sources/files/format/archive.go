package format

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"qis/sources/files/fault"
)

// archive is a workbook that is a zip file of XML parts.
type archive struct {
	in     *Input
	format string
	parts  map[string]*zip.File
}

func openArchive(in *Input, content *io.SectionReader, format string) (*archive, error) {
	zipped, err := zip.NewReader(content, content.Size())
	if err != nil {
		return nil, fault.At(0, "this is no %s: it may be cut short, protected by a password, or in another format", format)
	}
	a := &archive{in, format, map[string]*zip.File{}}
	// The sizes can be trusted: package zip fails on a part that is longer than it says.
	var unzipped int64
	for _, part := range zipped.File {
		a.parts[partKey(part.Name)] = part
		unzipped += int64(min(part.UncompressedSize64, 1<<62))
		if err := in.Limits.checkUnzipped(unzipped, in.File.Size); err != nil {
			return nil, err
		}
	}
	return a, nil
}

// partKey overlooks the ways in which writers spell the name of a part.
func partKey(name string) string {
	return strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(name, `\`, "/")), "/")
}

// read passes use a decoder of one part, and the guard of its tokens.
func (a *archive) read(ctx context.Context, name string, use func(*xml.Decoder, *meter) error) error {
	part := a.parts[partKey(name)]
	if part == nil {
		return fault.At(0, "this is no %s: it lacks %s", a.format, name)
	}
	content, err := part.Open()
	if err == nil {
		defer content.Close()
		a.in.Progress.begin(int64(part.UncompressedSize64))
		counted := &meter{ctx: ctx, from: content, check: func(count int64) error {
			a.in.Progress.reach(count)
			return nil
		}}
		guard := tokenGuard(ctx, counted, new(int64(maxRecordBytes)))
		err = use(xml.NewDecoder(guard), guard)
	}
	if err != nil && !explained(ctx, err) {
		return fault.At(0, "the workbook is damaged in %s (%v)", name, err)
	}
	return err
}

func (a *archive) decode(ctx context.Context, name string, into any) error {
	return a.read(ctx, name, func(decoder *xml.Decoder, _ *meter) error { return decoder.Decode(into) })
}

func (a *archive) parse(ctx context.Context, name string, take func(xml.Token) error) error {
	return a.read(ctx, name, func(decoder *xml.Decoder, guard *meter) error {
		for depth := 0; ; guard.count = 0 {
			token, err := decoder.RawToken()
			switch token.(type) {
			case xml.StartElement:
				depth++
			case xml.EndElement:
				depth--
			}
			switch {
			case errors.Is(err, io.EOF) && depth == 0:
				return nil
			case err == nil:
				err = take(token)
			}
			if err != nil {
				return err
			}
		}
	})
}
