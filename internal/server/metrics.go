package server

import (
	"context"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"

	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/limits"
	"qis/internal/telemetry"
	"qis/query"
)

// metricsOf serves only curators and admins, since the labels name sources and fields.
func metricsOf(g *gateway.Gateway) http.HandlerFunc {
	metrics := telemetry.Handler(gauges{g})
	return func(w http.ResponseWriter, r *http.Request) {
		if !access.Curates(visitOf(w).caller.Role) {
			refusalOf(query.Errorf(query.Forbidden, "the metrics are for curators and admins")).write(w, mediaJSON)
			return
		}
		metrics.ServeHTTP(w, r)
	}
}

// gauges are read from the gateway at each scrape.
type gauges struct{ gateway *gateway.Gateway }

var (
	catalogVersion = prometheus.NewDesc("catalog_version", "The version of the catalog that is being served.", nil, nil)
	sourceUp       = prometheus.NewDesc("source_up", "1 if a source could be read when it was last checked.", []string{"source"}, nil)
	sourceRunning  = prometheus.NewDesc("source_statements_running", "Statements that a source is running.", []string{"source"}, nil)
	memoryTotal    = prometheus.NewDesc("memory_total_bytes", "The memory that requests and caches may take together.", nil, nil)
	memoryUsed     = prometheus.NewDesc("memory_used_bytes", "The memory that requests hold now.", nil, nil)
	memoryRefusals = prometheus.NewDesc("memory_refusals_total", "Times that a request found too little memory free.", nil, nil)
)

func (g gauges) Describe(out chan<- *prometheus.Desc) {
	out <- catalogVersion
	out <- sourceUp
	out <- sourceRunning
	out <- memoryTotal
	out <- memoryUsed
	out <- memoryRefusals
}

func (g gauges) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	gauge(catalogVersion, g.gateway.Catalog(context.Background()).Version)
	gauge(memoryTotal, int(limits.Memory.Total()))
	gauge(memoryUsed, int(limits.Memory.Used()))
	out <- prometheus.MustNewConstMetric(memoryRefusals, prometheus.CounterValue, float64(limits.Memory.Refusals()))
	for _, source := range g.gateway.Health() {
		up := 0
		if source.Err == nil {
			up = 1
		}
		gauge(sourceUp, up, source.Name)
		gauge(sourceRunning, g.gateway.Running(source.Name), source.Name)
	}
}
