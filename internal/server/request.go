package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"qis/internal/gateway"
	"qis/internal/limits"
)

// maxPooled keeps a rare large body from staying in memory.
const maxPooled = 64 << 10

// parameters is a GraphQL request as every transport spells it.
type parameters struct {
	Query         *string `json:"query"`
	OperationName string  `json:"operationName"`
	Variables     object  `json:"variables"`
	Extensions    object  `json:"extensions"`
	// Clients have three names for the id of a persisted operation. Beside a query, they are ignored.
	DocumentID any `json:"documentId"`
	RelayID    any `json:"doc_id"`
	ID         any `json:"id"`
}

// object is a JSON object whose numbers keep every digit.
type object map[string]any

func (o *object) UnmarshalJSON(text []byte) error {
	if string(text) == "{}" || string(text) == "null" {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode((*map[string]any)(o))
}

func (p *parameters) request(options gateway.Options) (gateway.Request, *refusal) {
	reference, refused := p.reference()
	if refused != nil {
		return gateway.Request{}, refused
	}
	if p.Query == nil && reference != nil {
		p.Query = new("")
	}
	if p.Query == nil {
		return gateway.Request{}, badRequest("the request has no query; to write one in a browser, open /graphiql")
	}
	options.Explain = options.Explain || p.Extensions["explain"] == true
	return gateway.Request{Query: *p.Query, OperationName: p.OperationName, Variables: p.Variables, Reference: reference, Options: options}, nil
}

func (p *parameters) readURL(r *http.Request) *refusal {
	values, refused := urlValues(r)
	if refused != nil {
		return refused
	}
	if values.Has("query") {
		p.Query = new(values.Get("query"))
	}
	if p.Query == nil || *p.Query == "" {
		p.DocumentID = values.Get("documentId")
		p.RelayID = values.Get("doc_id")
		p.ID = values.Get("id")
	}
	p.OperationName = values.Get("operationName")
	if text := values.Get("variables"); text != "" {
		refused = decode("variables", []byte(text), &p.Variables)
	}
	if text := values.Get("extensions"); text != "" && refused == nil {
		refused = decode("extensions", []byte(text), &p.Extensions)
	}
	return refused
}

// urlValues is stricter than URL.Query, which drops a parameter that it cannot read.
func urlValues(r *http.Request) (url.Values, *refusal) {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, badRequest("cannot read the URL's parameters: %v; write %% as %%25 and ; as %%3B", err)
	}
	for name, texts := range values {
		for _, text := range texts {
			if !utf8.ValidString(text) {
				return nil, badRequest("the parameter %q is not UTF-8; write %% as %%25", name)
			}
		}
	}
	return values, nil
}

var bodies = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// readBody decodes a JSON body. No other type is read, since a form on any site could send it.
func readBody(w http.ResponseWriter, r *http.Request, into any) *refusal {
	return readBodyBy(w, r, func(body []byte) *refusal { return decode("the body", body, into) })
}

// readBodyBy lends the body to a function, which must keep none of it.
func readBodyBy(w http.ResponseWriter, r *http.Request, use func(body []byte) *refusal) *refusal {
	if !isJSON(r.Header.Get("Content-Type")) {
		return refuse(http.StatusUnsupportedMediaType, "send the body as JSON in UTF-8, with Content-Type: application/json")
	}
	body := bodies.Get().(*bytes.Buffer)
	defer func() {
		body.Reset()
		if body.Cap() <= maxPooled {
			bodies.Put(body)
		}
	}()
	v := visitOf(w)
	// A body is counted as it is announced before it is read, and then for what decoding and planning make of it.
	const readExpansion, decodedExpansion = 2, 24
	announced := v.limits.Body
	if r.ContentLength >= 0 {
		announced = int(min(r.ContentLength, int64(announced)))
	}
	if refused := v.reserve(r.Context(), readExpansion*announced); refused != nil {
		return refused
	}
	if _, err := body.ReadFrom(http.MaxBytesReader(v.Unwrap(), r.Body, int64(v.limits.Body))); err != nil {
		if errors.As(err, new(*http.MaxBytesError)) {
			tooLarge := limits.Exceeded("body", "the body is over %s", limits.Size(v.limits.Body))
			return &refusal{http.StatusRequestEntityTooLarge, tooLarge.Code, tooLarge.Message}
		}
		return badRequest("cannot read the body: %v", err)
	}
	v.memory.Close() // so that it may wait for the larger amount
	if refused := v.reserve(r.Context(), decodedExpansion*body.Len()); refused != nil {
		return refused
	}
	return use(body.Bytes())
}

func isJSON(contentType string) bool {
	if contentType == mediaJSON.name {
		return true
	}
	name, attributes, err := mime.ParseMediaType(contentType)
	charset := strings.ToLower(attributes["charset"])
	return err == nil && name == mediaJSON.name && (charset == "" || charset == "utf-8" || charset == "utf8")
}

func decode(what string, text []byte, into any) *refusal {
	// encoding/json would put U+FFFD for such bytes, and a filter would then match the wrong rows.
	if !utf8.Valid(text) {
		return badRequest("%s is not UTF-8", what)
	}
	err := json.Unmarshal(text, into)
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return badRequest("%s is not valid JSON: %v, at byte %d", what, err, syntax.Offset)
	}
	mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return badRequest("cannot read %s: %v", what, err)
	}
	if mistyped.Field != "" {
		what = mistyped.Field
	}
	wanted := "object"
	if mistyped.Type.Kind() == reflect.String {
		wanted = "string"
	}
	return badRequest("%s must be a JSON %s, not a JSON %s", what, wanted, mistyped.Value)
}

// readOptions reads the headers that every route shares. denyPartial holds where Qis-Partial is not given.
func readOptions(header *http.Header, denyPartial bool) (gateway.Options, *refusal) {
	options := gateway.Options{Header: header, DenyPartial: denyPartial, Client: header.Get("Apollographql-Client-Name")}
	switch partial := strings.ToLower(header.Get("Qis-Partial")); partial {
	case "":
	case "allow", "deny":
		options.DenyPartial, options.AllowPartial = partial == "deny", partial == "allow"
	default:
		return options, badRequest("Qis-Partial must be allow or deny, not %q", partial)
	}
	if explain := header.Get("Qis-Explain"); explain != "" {
		var err error
		if options.Explain, err = strconv.ParseBool(explain); err != nil {
			return options, badRequest("Qis-Explain must be true or false, not %q", explain)
		}
	}
	return options, nil
}
