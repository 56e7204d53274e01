package config

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
	"time"

	"qis/sources/rest"
	"qis/sources/rest/client"
	"qis/sources/rest/endpoint"
	"qis/sources/rest/paging"
)

// IsREST is true of the URL of a REST service.
func IsREST(location string) bool {
	address, marked := strings.CutPrefix(location, rest.Scheme)
	return marked && IsAddress(address)
}

// checkREST keeps a service that an admin adds from showing whatever the gateway's network or disk holds.
func (a Allowance) checkREST(source Source, typedURL string) error {
	document := source.REST.OpenAPI
	service, serviceErr := url.Parse(strings.TrimPrefix(source.URL, rest.Scheme))
	address, addressErr := url.Parse(document)
	switch {
	case !variableName.MatchString(typedURL):
		return errors.New("a REST service's address must come whole from the environment, as ${NAME}, or be declared in qis.yaml")
	case document == "":
		return nil
	case !IsURL(document):
		return a.checkPath(document)
	case serviceErr != nil || addressErr != nil || !client.SameOrigin(service, address):
		return errors.New("the address of openapi must be at the service's own origin, unless qis.yaml declares the source")
	}
	return nil
}

const (
	maxConcurrency = 256
	maxCount       = 1_000_000_000
)

func (r *reader) restFields(options *rest.Options) fields {
	return fields{
		"openapi":         func(e entry) { options.OpenAPI = r.documentLocation(e) },
		"include":         func(e entry) { options.Endpoints.Include = r.names(e) },
		"endpoints":       func(e entry) { options.Endpoints.Declared = namedOf(r, e, r.endpoint) },
		"paging":          func(e entry) { options.Endpoints.Paging = r.paging(e) },
		"oauth":           func(e entry) { options.Client.OAuth = r.oauth(e) },
		"concurrency":     func(e entry) { options.Client.Concurrency = r.wholeNumber(e, 1, maxConcurrency) },
		"request_timeout": func(e entry) { options.Client.Timeout = r.duration(e) },
		"rate": func(e entry) {
			if rate := r.rate(e); rate.Count > 0 {
				options.Client.Interval = rate.Per / time.Duration(rate.Count)
			}
		},
	}
}

func (r *reader) documentLocation(e entry) string {
	location := r.location(e)
	if IsURL(location) && !IsAddress(location) {
		r.reject(e, "an http:// or https:// address, or the path of a file")
	}
	return location
}

func (r *reader) oauth(e entry) *client.OAuth {
	login := &client.OAuth{}
	r.keyed(e.key, e, fields{
		"token_url": func(e entry) {
			login.TokenURL = scalarAs(r, e, "an http:// or https:// address", func(text string) (string, bool) {
				address, err := url.Parse(text)
				return text, err == nil && address.Host != "" && IsAddress(text)
			})
		},
		"client_id":     r.into(&login.ClientID),
		"client_secret": func(e entry) { login.ClientSecret = r.secretText(e) },
		"scopes":        func(e entry) { login.Scopes = r.names(e) },
		"audience":      r.into(&login.Audience),
	}, "token_url", "client_id", "client_secret")
	return login
}

func (r *reader) endpoint(named entry) endpoint.Declared {
	declared := endpoint.Declared{Name: named.key}
	if named.scalar() {
		declared.Path = r.nonEmpty(named)
		return declared
	}
	r.keyed("endpoint "+show(named.key), named, fields{
		"path":    r.into(&declared.Path),
		"rows":    r.into(&declared.Rows),
		"key":     func(e entry) { declared.Key = r.names(e) },
		"by_key":  r.into(&declared.ByKey),
		"filters": func(e entry) { declared.Filters = r.filters(e) },
		"paging":  func(e entry) { declared.Paging = r.paging(e) },
		"example": func(e entry) { declared.Example = mapOf(r, e, r.nonEmpty) },
	}, "path")
	return declared
}

// filters reads a map from columns to parameters, or a list of the columns whose parameters have their names.
func (r *reader) filters(e entry) map[string]endpoint.Filter {
	if e.shape == mapping {
		return mapOf(r, e, r.filter)
	}
	filters := map[string]endpoint.Filter{}
	for _, name := range r.names(e) {
		filters[name] = endpoint.Filter{Parameter: name, Most: 1}
	}
	return filters
}

func (r *reader) filter(named entry) endpoint.Filter {
	if named.scalar() {
		return endpoint.Filter{Parameter: r.nonEmpty(named), Most: 1}
	}
	filter := endpoint.Filter{Parameter: named.key}
	var list string
	r.keyed("filter "+show(named.key), named, fields{
		"parameter": r.into(&filter.Parameter),
		"list":      func(e entry) { list = r.choice(e, "comma", "repeat") },
		"most":      func(e entry) { filter.Most = r.wholeNumber(e, 1, maxCount) },
	})
	switch {
	case list == "" && filter.Most > 1:
		r.fail(named.line, "filter %s takes several values only with list: comma or list: repeat", show(named.key))
	case list == "":
		filter.Most = 1
	case list == "comma":
		filter.Separator = ","
	}
	filter.Most = cmp.Or(filter.Most, endpoint.DefaultBatch)
	return filter
}

func (r *reader) paging(e entry) *paging.Paging {
	p := &paging.Paging{}
	if e.shape != mapping {
		p.Style = paging.Style(r.choice(e, string(paging.Link), string(paging.None)))
		return p
	}
	style := func(e entry) {
		if p.Style != paging.Unstated {
			r.fail(e.line, "paging is by %s or by %s, and not by both", p.Style, e.key)
		}
		p.Style = paging.Style(e.key)
	}
	parameter := func(e entry) {
		style(e)
		p.Parameter = r.nonEmpty(e)
	}
	r.keyed(e.key, e, fields{
		"link": func(e entry) {
			if r.boolean(e) {
				style(e)
			}
		},
		"cursor":    parameter,
		"page":      parameter,
		"offset":    parameter,
		"next":      r.into(&p.Next),
		"last":      r.into(&p.Last),
		"first":     func(e entry) { p.First = new(r.wholeNumber(e, 0, 1)) },
		"size":      r.into(&p.Size),
		"per_page":  func(e entry) { p.PerPage = r.wholeNumber(e, 1, maxCount) },
		"more":      r.into(&p.More),
		"total":     r.into(&p.Total),
		"max_pages": func(e entry) { p.MaxPages = r.wholeNumber(e, 1, maxCount) },
	})
	if p.Style == paging.Unstated && p.Next != "" {
		p.Style = paging.Next
	}
	if p.Size != "" {
		p.PerPage = cmp.Or(p.PerPage, paging.DefaultPerPage)
	}
	return p
}
