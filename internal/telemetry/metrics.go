package telemetry

import (
	"net/http"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const prefix = "qis_"

var (
	registry = prometheus.NewRegistry()
	metrics  = promauto.With(prometheus.WrapRegistererWithPrefix(prefix, registry))
	seconds  = []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30}
)

func counter(name, help string, labels ...string) *prometheus.CounterVec {
	return metrics.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

func histogram(name, help string, labels ...string) *prometheus.HistogramVec {
	return metrics.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: seconds}, labels)
}

// The metrics. No label may take its value from a request.
var (
	Requests       = counter("http_requests_total", "HTTP requests that have been answered.", "route", "status")
	RequestSeconds = histogram("http_request_duration_seconds", "The time to answer an HTTP request that is not a stream.", "route")
	Streams        = metrics.NewGaugeVec(prometheus.GaugeOpts{Name: "streams", Help: "Operations that are open on a stream."}, []string{"transport"})

	Operations = counter("operations_total", "Operations that have been run, by any transport, live query or schedule.", "role", "outcome")
	Errors     = counter("errors_total", "Operations that had an error, once for each code.", "code")
	Notices    = counter("notices_total", "Operations whose answer declared something missing, once for each code.", "code")
	Captures   = counter("source_captures_total", "Times that a source's whole schema was read again.", "source")
	Deltas     = counter("deltas_total", "Changes to the sources' schemas that this process has published.", "source", "kind")

	deprecated = counter("deprecated_field_uses_total", "Operations that used a deprecated field.", "field")
	lookups    = counter("cache_lookups_total", "Lookups in a cache.", "cache", "result")
)

// Cache counts the lookups in one cache.
type Cache struct{ hits, misses prometheus.Counter }

func newCache(name string) Cache {
	return Cache{lookups.WithLabelValues(name, "hit"), lookups.WithLabelValues(name, "miss")}
}

// The caches.
var (
	Documents        = newCache("document")
	Plans            = newCache("plan")
	Results          = newCache("result")
	AutomaticQueries = newCache("automatic_query")
)

// Count counts one lookup.
func (c Cache) Count(hit bool) {
	if hit {
		c.hits.Inc()
	} else {
		c.misses.Inc()
	}
}

// mostFields bounds the series of deprecated fields, of which one dropped schema can make thousands.
const mostFields = 1000

var fields = struct {
	sync.Mutex
	seen map[string]bool
}{seen: map[string]bool{}}

// CountDeprecated counts a use of each field, named "type.field".
func CountDeprecated(used []string) {
	for _, field := range used {
		fields.Lock()
		if len(fields.seen) < mostFields {
			fields.seen[field] = true
		} else if !fields.seen[field] {
			field = "other"
		}
		fields.Unlock()
		deprecated.WithLabelValues(field).Inc()
	}
}

// Handler serves the metrics above, those of the Go runtime and the process, and some more.
func Handler(more ...prometheus.Collector) http.Handler {
	own := prometheus.NewRegistry()
	more = append(more, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	prometheus.WrapRegistererWithPrefix(prefix, own).MustRegister(more...)
	return promhttp.HandlerFor(prometheus.Gatherers{registry, own}, promhttp.HandlerOpts{})
}
