package config

import (
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"qis/catalog"
	"qis/internal/limits"
	"qis/sources"
	"qis/sources/eav"
	"qis/sources/files"
	"qis/sources/rest"
	"qis/versioning"
)

// Source is one entry of sources.
type Source struct {
	Name string
	// URL is a URL, or a path that is absolute or relative to the working directory.
	URL string
	// Place is the file and line of the entry, or empty for a source from the command line.
	Place   string
	Schemas []string
	Options versioning.SourceOptions
	Limits  limits.Source
	// File holds the settings that only data files have, and FileKeys the keys that gave them.
	File     files.Options
	FileKeys []string
	// DownloadTimeout is for a file at an address.
	DownloadTimeout time.Duration
	EAV             eav.Options
	// Programs are its routines and native queries. ClaimsSetting and Finite are for PostgreSQL.
	Programs      sources.Programs
	ClaimsSetting string
	Finite        bool

	// Key and RoleKeys log in to a source server.
	Key      string
	RoleKeys map[string]string
	// Headers are for any service, and Forward and Subscriptions for one of GraphQL.
	Headers       map[string]string
	Forward       []string
	Subscriptions string
	// REST holds the settings that only REST services have, and RESTKeys the keys that gave them.
	REST     rest.Options
	RESTKeys []string
}

// One letter before a colon is a Windows drive.
var scheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+:`)

// IsURL tells a URL, well formed or not, from a path.
func IsURL(location string) bool { return scheme.MatchString(location) }

// IsAddress is true of the URL of a file on the web.
func IsAddress(location string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(location), ":")
	return IsURL(location) && (scheme == "http" || scheme == "https")
}

func (r *reader) source(named entry) Source {
	source := Source{Name: named.key, Place: r.place(named.line)}
	options := &source.Options
	options.Place = source.Place
	known := fields{
		"url":            func(e entry) { source.URL = r.location(e) },
		"schemas":        func(e entry) { source.Schemas = r.names(e) },
		"prefix":         func(e entry) { options.Prefix = new(r.prefix(e)) },
		"timeout":        func(e entry) { source.Limits.Timeout = r.duration(e) },
		"check_timeout":  func(e entry) { source.Limits.CheckTimeout = r.duration(e) },
		"statements":     func(e entry) { source.Limits.Statements = r.wholeNumber(e, 1, maxStatements) },
		"nullable":       func(e entry) { options.AllNullable = r.choice(e, "all") != "" },
		"collation":      func(e entry) { options.CodePoint = r.choice(e, "binary") != "" },
		"export":         func(e entry) { options.Export = r.export(e) },
		"keys":           func(e entry) { options.Keys = mapOf(r, e, r.names) },
		"names":          func(e entry) { options.Names = mapOf(r, e, r.graphQLName) },
		"key":            func(e entry) { source.Key = r.secretText(e) },
		"role_keys":      func(e entry) { source.RoleKeys = mapOf(r, e, r.secretText) },
		"eav":            func(e entry) { source.EAV = r.eav(e) },
		"types":          func(e entry) { options.Types = mapOf(r, e, r.scalarType) },
		"headers":        func(e entry) { source.Headers = mapOf(r, e, r.nonEmpty) },
		"forward":        func(e entry) { source.Forward = r.names(e) },
		"subscriptions":  func(e entry) { source.Subscriptions = r.subscriptionAddress(e) },
		"writable":       func(e entry) { options.Writable = r.boolean(e) },
		"routines":       func(e entry) { source.Programs.Routines = mapOf(r, e, r.routineKind) },
		"claims_setting": func(e entry) { source.ClaimsSetting = r.settingName(e) },
		"finite":         func(e entry) { source.Finite = r.boolean(e) },
	}
	for key, read := range r.fileFields(&source) {
		known[key] = func(e entry) {
			source.FileKeys = append(source.FileKeys, key)
			read(e)
		}
	}
	for key, read := range r.restFields(&source.REST) {
		known[key] = func(e entry) {
			source.RESTKeys = append(source.RESTKeys, key)
			read(e)
		}
	}
	r.keyed("source "+show(named.key), named, known, "url")
	options.ReadsClaims = source.ClaimsSetting != ""
	return source
}

func (r *reader) fileFields(source *Source) fields {
	file := &source.File
	return fields{
		"separator":  func(e entry) { file.Separator = r.nonEmpty(e) },
		"encoding":   func(e entry) { file.Encoding = r.nonEmpty(e) },
		"decimal":    func(e entry) { file.DecimalMark = r.nonEmpty(e) },
		"date_order": func(e entry) { file.DateOrder = r.nonEmpty(e) },
		"header_row": func(e entry) { file.HeaderRow = new(r.lineNumber(e)) },
		"last_row":   func(e entry) { file.LastRow = r.nonEmpty(e) },
		"quote":      func(e entry) { file.Quote = r.nonEmpty(e) },
		"comment":    func(e entry) { file.Comments = r.texts(e) },
		"nulls":      func(e entry) { file.Nulls = r.texts(e) },
		"all_text":   func(e entry) { file.AllText = r.boolean(e) },
		"tables":     func(e entry) { file.Tables = mapOf(r, e, r.nonEmpty) },
		"repeated":   func(e entry) { file.Repeated = r.names(e) },

		"max_size":     func(e entry) { file.Limits.Size = r.fileSize(e) },
		"max_unzipped": func(e entry) { file.Limits.Unzipped = r.fileSize(e) },
		"max_depth":    func(e entry) { file.Limits.Depth = r.wholeNumber(e, 1, maxNesting) },

		"download_timeout": func(e entry) { source.DownloadTimeout = r.duration(e) },
	}
}

func (r *reader) subscriptionAddress(e entry) string {
	return scalarAs(r, e, "a ws://, wss://, http:// or https:// address", func(text string) (string, bool) {
		address, err := url.Parse(text)
		return text, err == nil && address.Host != "" && slices.Contains([]string{"ws", "wss", "http", "https"}, address.Scheme)
	})
}

func (r *reader) fileSize(e entry) int64 {
	return scalarAs(r, e, "a size above zero, such as 500MB or 4GiB", parseSize)
}

// maxNesting stays below the depth at which the JSON parser gives up.
const maxNesting = 5000

func (r *reader) location(e entry) string {
	location := r.nonEmpty(e)
	if IsURL(location) || filepath.IsAbs(location) {
		return location
	}
	return filepath.Join(filepath.Dir(r.file), location)
}

const nameRule = "letters, digits and _, not starting with a digit or __"

func (r *reader) graphQLName(e entry) string {
	return scalarAs(r, e, nameRule, func(text string) (string, bool) { return text, catalog.Legal(text) })
}

func (r *reader) prefix(e entry) string {
	return scalarAs(r, e, `"" or `+nameRule, func(text string) (string, bool) { return text, text == "" || catalog.Legal(text) })
}

func (r *reader) lineNumber(e entry) int {
	return scalarAs(r, e, "a line number, or 0 for no header", func(text string) (int, bool) {
		number, err := strconv.Atoi(text)
		return number, err == nil && number >= 0
	})
}

// texts reads NULL as those four letters, which is what the author of `nulls: [NA, NULL]` means.
func (r *reader) texts(e entry) []string {
	items := e.items
	if e.shape != list {
		items = []value{e.value}
	}
	markers := []string{}
	for _, item := range items {
		if item.shape == null && item.text != "" {
			item.shape = plain
		}
		markers = append(markers, r.text(entry{e.key, item.line, item}))
	}
	return markers
}
