package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"qis/sources/files/format"
)

const (
	// answerTimeout keeps a server that says nothing from holding up the start for the whole of a download's time.
	answerTimeout = 30 * time.Second
	// restFactor is how many times as long as its download a file is left alone, where its server cannot say that it is unchanged.
	restFactor = 20
)

var client = &http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
	next.Header.Del("Referer") // it would pass on a token in the query
	switch {
	case len(via) >= 10:
		return errors.New("there are too many redirects")
	case via[0].URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("the server redirects from https to http")
	}
	return nil
}}

// fetch returns the path of an up-to-date copy.
func (c *Connector) fetch(ctx context.Context) (copyPath string, changed bool, err error) {
	kept, err := c.shelf()
	if err != nil {
		return "", false, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.options.Timeout,
		fmt.Errorf("the download takes longer than the limit of %s: raise download_timeout", c.options.Timeout))
	defer cancel()
	started, before := time.Now(), kept.label()
	response, err := c.get(ctx, before)
	if err != nil {
		return "", false, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotModified && before.Name != "" {
		return kept.pathOf(before), false, nil
	}
	now := labelOf(response, fileName(c.address, response))
	if current := c.reader.Load(); current != nil {
		now.Name = filepath.Base(current.path)
	}
	if err := c.check(response); err != nil {
		return "", false, err
	}
	body := &body{from: response.Body, limit: c.options.MaxSize, name: now.Name, show: c.options.Progress, shown: started}
	defer body.finish()
	if changed, err = kept.put(now, before, body); err != nil {
		return "", false, causeOf(ctx, err)
	}
	if !changed || now.ETag+now.Modified == "" {
		c.restUntil = time.Now().Add(restFactor * time.Since(started))
	}
	return kept.pathOf(now), changed, nil
}

func (c *Connector) get(ctx context.Context, have label) (*http.Response, error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer time.AfterFunc(answerTimeout, func() { giveUp(fmt.Errorf("the server has not answered in %s", answerTimeout)) }).Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.address.String(), nil)
	if err != nil {
		return nil, causeOf(ctx, err)
	}
	request.Header.Set("User-Agent", "qis")
	if have.ETag != "" {
		request.Header.Set("If-None-Match", have.ETag)
	}
	if have.Modified != "" {
		request.Header.Set("If-Modified-Since", have.Modified)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, causeOf(ctx, err)
	}
	return response, nil
}

// causeOf drops the address from an error, since its query may hold a token.
func causeOf(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		return withAddress.Err
	}
	return err
}

func (c *Connector) check(response *http.Response) error {
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answers %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	if response.ContentLength > c.options.MaxSize {
		return tooLarge(c.options.MaxSize)
	}
	return nil
}

func tooLarge(limit int64) error {
	return fmt.Errorf("the file is larger than the limit of %s: raise max_size", humanize.IBytes(uint64(limit)))
}

// labelOf leaves out a time that is too recent to tell this version from another within the same second.
func labelOf(response *http.Response, name string) label {
	l := label{Name: name, ETag: response.Header.Get("ETag"), Modified: response.Header.Get("Last-Modified")}
	modified, _ := http.ParseTime(l.Modified)
	if sent, err := http.ParseTime(response.Header.Get("Date")); err == nil && sent.Sub(modified) <= time.Second {
		l.Modified = ""
	}
	return l
}

// extensions gives the formats that a media type proves. Servers call anything text/plain or application/octet-stream.
var extensions = map[string]string{
	"text/csv": ".csv", "text/tab-separated-values": ".tsv",
	"application/json": ".json", "application/x-ndjson": ".jsonl", "application/jsonl": ".jsonl",
	"application/xml": ".xml", "text/xml": ".xml", "application/vnd.apache.parquet": ".parquet",
	"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
}

// fileName is the last part of the address, which names the table. Where that does not tell the format, the response may.
func fileName(address *url.URL, response *http.Response) string {
	name := path.Base(strings.ReplaceAll(address.Path, `\`, "/"))
	if !filepath.IsLocal(name) || name == "." {
		name = "data"
	}
	if format.HasKnownExtension(name) {
		return name
	}
	_, disposition, _ := mime.ParseMediaType(response.Header.Get("Content-Disposition"))
	for _, other := range []string{disposition["filename"], response.Request.URL.Path} {
		if format.HasKnownExtension(other) {
			return name + path.Ext(strings.TrimSuffix(other, ".gz"))
		}
	}
	media, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if _, suffix, ok := strings.Cut(media, "+"); ok {
		media = "application/" + suffix
	}
	return name + extensions[media]
}

// body is a response that is being downloaded.
type body struct {
	from         io.Reader
	count, limit int64
	name         string
	show         func(string)
	shown        time.Time
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.from.Read(p)
	if b.count == 0 && isWebPage(p[:n]) {
		return 0, errors.New("the server sends a web page, perhaps to log in: use the address of the file itself")
	}
	b.count += int64(n)
	if b.count > b.limit {
		return 0, tooLarge(b.limit)
	}
	if b.show != nil && time.Since(b.shown) > time.Second/2 {
		b.show(fmt.Sprintf("%s: downloading, %s", b.name, humanize.IBytes(uint64(b.count))))
		b.shown = time.Now()
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the download was cut short")
	}
	return n, err
}

func (b *body) finish() {
	if b.show != nil {
		b.show("")
	}
}

func isWebPage(start []byte) bool {
	text := strings.ToLower(strings.TrimSpace(string(start[:min(len(start), 512)])))
	return strings.HasPrefix(text, "<!doctype html") || strings.HasPrefix(text, "<html")
}
