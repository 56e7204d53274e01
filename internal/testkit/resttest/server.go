// Package resttest is a REST service over HTTP, with an OpenAPI document, for tests. It shares no code with the connector.
package resttest

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"qis/catalog"
	"qis/sources/sourcetest"
)

// Style is a way of paging.
type Style string

// The styles. The document does not say that ZeroPage and OnePage count from 0 and from 1.
const (
	Link     Style = "link"
	Next     Style = "next"
	Cursor   Style = "cursor"
	OnePage  Style = "page"
	ZeroPage Style = "page0"
	Offset   Style = "offset"
)

// Styles lists them all.
var Styles = []Style{Link, Next, Cursor, OnePage, ZeroPage, Offset}

// Server gives each table at /NAME, and each row of one with a key at /NAME/KEY. Any column can be a filter, which may be repeated.
type Server struct {
	URL string
	// Document is the address of the OpenAPI document.
	Document string

	style Style
	// mutex guards the rest.
	mutex    sync.Mutex
	tables   map[string]sourcetest.Table
	pageSize int
	requests []string
	fault    Fault
}

// Fault may answer a request in the server's place. It is given the request's number, from 1, and the right answer.
type Fault func(number int, w http.ResponseWriter, r *http.Request, right http.HandlerFunc)

// New starts a server, which stops with the test.
func New(t *testing.T, style Style) *Server {
	s := &Server{style: style, tables: map[string]sourcetest.Table{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	s.Document = server.URL + "/openapi.json"
	return s
}

// Write puts a table in place of any of its name.
func (s *Server) Write(table sourcetest.Table) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.tables[table.Name] = table
}

// Drop removes a table.
func (s *Server) Drop(name string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.tables, name)
}

// SetPageSize fixes the rows of a page. Otherwise a page has three, or an eighth of its table.
func (s *Server) SetPageSize(rows int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.pageSize = rows
}

// Reset sets the fault, which may be nil, and returns the addresses of the rows that have been asked for since it was last called.
func (s *Server) Reset(fault Fault) []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	requests := s.requests
	s.requests = nil
	s.fault = fault
	return requests
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/openapi.json" {
		s.serveDocument(w, r)
		return
	}
	s.mutex.Lock()
	s.requests = append(s.requests, r.URL.RequestURI())
	number := len(s.requests)
	fault := s.fault
	s.mutex.Unlock()
	if fault == nil {
		s.serveRows(w, r)
		return
	}
	fault(number, w, r, s.serveRows)
}

func (s *Server) serveDocument(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	text, _ := json.Marshal(s.document())
	s.mutex.Unlock()
	tag := fmt.Sprintf(`"%x"`, sha256.Sum256(text))
	w.Header().Set("ETag", tag)
	if r.Header.Get("If-None-Match") == tag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	_, _ = w.Write(text)
}

func (s *Server) serveRows(w http.ResponseWriter, r *http.Request) {
	name, key, byKey := strings.Cut(r.URL.Path[1:], "/")
	s.mutex.Lock()
	table, found := s.tables[name]
	size := s.pageSize
	s.mutex.Unlock()
	if size == 0 {
		size = max(3, len(table.Rows)/8)
	}
	filters := r.URL.Query()
	if byKey && len(table.Key) == 1 {
		filters = url.Values{table.Key[0]: {key}}
	}
	rows := matching(table, filters)
	w.Header().Set("Content-Type", "application/json")
	switch {
	case !found, byKey && len(rows) != 1:
		http.NotFound(w, r)
	case byKey:
		_, _ = fmt.Fprint(w, rowJSON(table, rows[0]))
	default:
		s.servePage(w, r, table, rows, size)
	}
}

func matching(table sourcetest.Table, filters url.Values) [][]string {
	rows := slices.Clone(table.Rows)
	for i, column := range table.Columns {
		wanted, filtered := filters[column.Name]
		rows = slices.DeleteFunc(rows, func(row []string) bool {
			return filtered && (row[i] == sourcetest.Null || !slices.Contains(wanted, plainText(column.Kind, row[i])))
		})
	}
	return rows
}

func (s *Server) servePage(w http.ResponseWriter, r *http.Request, table sourcetest.Table, rows [][]string, size int) {
	parameters := r.URL.Query()
	number := func(name string) int {
		n, _ := strconv.Atoi(strings.TrimPrefix(parameters.Get(name), "c+/="))
		return n
	}
	start := map[Style]int{
		Link: number("at"), Next: number("at"), Cursor: number("after"), Offset: number("offset"),
		OnePage: max(0, number("page")-1) * size, ZeroPage: number("page") * size,
	}[s.style]
	start = min(start, len(rows))
	end := min(start+size, len(rows))
	var items []string
	for _, row := range rows[start:end] {
		items = append(items, rowJSON(table, row))
	}
	list := "[" + strings.Join(items, ",\n ") + "]"
	parameters.Set("at", strconv.Itoa(end))
	address := s.URL + r.URL.EscapedPath() + "?" + parameters.Encode()
	next := func(text string) string {
		if end == len(rows) {
			return "null"
		}
		return quoted(text)
	}
	switch s.style {
	case Link:
		if end < len(rows) {
			w.Header().Set("Link", fmt.Sprintf(`<%s>; rel="first", <%s>; rel="next"`, r.URL.EscapedPath(), address))
		}
	case Next:
		list = fmt.Sprintf(`{"count": %d, "next": %s, "results": %s}`, len(rows), next(address), list)
	case Cursor:
		list = fmt.Sprintf(`{"data": %s, "meta": {"next_cursor": %s}}`, list, next("c+/="+strconv.Itoa(end)))
	case Offset:
		list = fmt.Sprintf(`{"items": %s, "total_count": %d}`, list, len(rows))
	}
	_, _ = fmt.Fprint(w, list)
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

// plainText spells a value of canonical text as JSON does, without any quotes.
func plainText(kind catalog.Kind, text string) string {
	switch kind {
	case catalog.Boolean:
		return strconv.FormatBool(text[0] == 't')
	case catalog.LocalDateTime, catalog.DateTime:
		return strings.NewReplacer(" ", "T", "+00", "Z").Replace(text)
	case catalog.Bytes:
		raw, _ := hex.DecodeString(text[2:])
		return base64.StdEncoding.EncodeToString(raw)
	}
	return text
}

func rowJSON(table sourcetest.Table, row []string) string {
	members := make([]string, len(row))
	for i, column := range table.Columns {
		value := "null"
		if row[i] != sourcetest.Null {
			value = plainText(column.Kind, row[i])
		}
		if row[i] != sourcetest.Null && schemas[column.Kind]["type"] == "string" {
			value = quoted(value)
		}
		members[i] = quoted(column.Name) + ": " + value
	}
	return "{" + strings.Join(members, ", ") + "}"
}
