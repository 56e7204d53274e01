// Package console holds the web front end, already bundled so that building qis needs no Node.
// After a change to src/, run `npm ci && npm run build` in this folder and commit dist/.
package console

import (
	"bytes"
	"compress/gzip"
	"embed"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
)

//go:embed dist
var dist embed.FS

const (
	// policy lets a page run and load only the bundle, and turn no text into markup.
	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
	// graphiqlPolicy is looser, since Monaco styles its elements inline.
	graphiqlPolicy = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; " +
		"font-src 'self' data:; frame-ancestors 'none'"
)

// Serve answers with one file of the bundle. The pages expect the others at /assets/NAME.
func Serve(w http.ResponseWriter, r *http.Request, name string) {
	packed, err := dist.ReadFile("dist/" + name + ".gz")
	if err != nil {
		http.NotFound(w, r)
		return
	}
	// A gzip file ends with the checksum and the length of its content.
	tag := fmt.Sprintf(`W/"%x"`, packed[len(packed)-8:])
	header := w.Header()
	header.Set("ETag", tag)
	header.Set("Cache-Control", "no-cache")
	header.Set("Vary", "Accept-Encoding")
	if r.Header.Get("If-None-Match") == tag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	header.Set("Content-Security-Policy", policyOf(name))
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Content-Type", contentType(name))
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Content-Encoding", "gzip")
		header.Set("Content-Length", strconv.Itoa(len(packed)))
		_, _ = w.Write(packed)
		return
	}
	plain, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_, _ = io.Copy(w, plain)
}

func policyOf(name string) string {
	if name == "graphiql.html" || strings.HasSuffix(name, ".worker.js") {
		return graphiqlPolicy
	}
	return policy
}

func contentType(name string) string {
	if known := mime.TypeByExtension(path.Ext(name)); known != "" {
		return known
	}
	return "application/octet-stream"
}
