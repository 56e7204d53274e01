package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/exporters/stdout/stdouttrace"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/sdk/trace"

	"qis/internal/app"
	"qis/internal/telemetry"
)

// observing holds the flags of a server's log.
type observing struct{ format, level string }

func (o *observing) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.format, "log-format", "text", "`format` of the log: text or json")
	cmd.Flags().StringVar(&o.level, "log-level", "info", "least `level` to log: debug, which has every request, info, warn or error")
}

// start makes the log, and turns tracing on if the environment asks. stop sends the last spans.
func (o *observing) start(cmd *cobra.Command) (log *slog.Logger, stop func(), err error) {
	var level slog.Level
	if level.UnmarshalText([]byte(o.level)) != nil {
		return nil, nil, fmt.Errorf("--log-level must be debug, info, warn or error, not %q", o.level)
	}
	var handler slog.Handler
	switch options := (&slog.HandlerOptions{Level: level}); strings.ToLower(o.format) {
	case "text":
		handler = slog.NewTextHandler(cmd.ErrOrStderr(), options)
	case "json":
		handler = slog.NewJSONHandler(cmd.ErrOrStderr(), options)
	default:
		return nil, nil, fmt.Errorf("--log-format must be text or json, not %q", o.format)
	}
	log = slog.New(telemetry.Correlated(handler))
	slog.SetDefault(log) // for the panics of code that has no log of its own
	stop, err = startTracing(cmd, log)
	return log, stop, err
}

func startTracing(cmd *cobra.Command, log *slog.Logger) (stop func(), err error) {
	ctx := context.WithoutCancel(cmd.Context())
	exporter, err := newExporter(ctx)
	if exporter == nil || err != nil {
		return func() {}, err
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("traces are being lost", "error", app.WithoutPasswords(err.Error())) }))
	service, err := resource.New(ctx, resource.WithTelemetrySDK(),
		resource.WithAttributes(attribute.String("service.name", "qis"), attribute.String("service.version", cmd.Root().Version)), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	provider := trace.NewTracerProvider(trace.WithBatcher(exporter), trace.WithResource(service))
	telemetry.Trace(provider)
	return func() {
		const patience = 5 * time.Second
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			otel.Handle(err)
		}
	}, nil
}

// newExporter is nil unless a variable asks for traces. The exporters read the other variables themselves.
func newExporter(ctx context.Context) (trace.SpanExporter, error) {
	setting := func(name string) string {
		return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
	}
	switch kind, protocol := strings.ToLower(os.Getenv("OTEL_TRACES_EXPORTER")), strings.ToLower(setting("PROTOCOL")); {
	case strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true"), kind == "none", kind == "" && setting("ENDPOINT") == "":
		return nil, nil
	case kind == "console":
		return stdouttrace.New()
	case kind != "" && kind != "otlp":
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER must be otlp, console or none, not %q", kind)
	case protocol == "grpc":
		return otlptracegrpc.New(ctx)
	case protocol == "" || protocol == "http/protobuf":
		return otlptracehttp.New(ctx)
	default:
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf or grpc, not %q", protocol)
	}
}
