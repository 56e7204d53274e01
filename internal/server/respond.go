package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/query"
)

// media is a type of response. Its header is made once, since every response needs one.
type media struct {
	name   string
	header []string
}

func newMedia(name string) *media { return &media{name, []string{name + "; charset=utf-8"}} }

var (
	mediaJSON    = newMedia("application/json")
	mediaGraphQL = newMedia("application/graphql-response+json")
	mediaEvents  = newMedia("text/event-stream")
	mediaCSV     = newMedia("text/csv")
	mediaText    = newMedia("text/plain")

	noSniff = []string{"nosniff"}
	// varies lists the request headers that shape an answer, for caches.
	varies = []string{"Accept, Authorization, Origin, Qis-Role, Qis-Claims, Qis-Partial, Qis-Explain"}
)

func respond(w http.ResponseWriter, status int, format *media, body []byte) {
	header := w.Header()
	header["Content-Type"] = format.header
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	if status == http.StatusServiceUnavailable && visitOf(w).code == query.Overloaded {
		header.Set("Retry-After", "1")
	}
	w.WriteHeader(status)
	_ = writePatiently(w, body) // A client that has left cannot be told.
}

// writePatiently gives each part of a long body its own deadline. A client that stops reading is dropped, and one that is only slow is not.
func writePatiently(w http.ResponseWriter, body []byte) error {
	const part = 256 << 10
	if len(body) <= httpBuffer {
		_, err := w.Write(body)
		return err
	}
	control := http.NewResponseController(w)
	for chunk := range slices.Chunk(body, part) {
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // not every writer has deadlines
		if _, err := w.Write(chunk); err != nil {
			return err
		}
	}
	return nil // net/http lifts the deadline once it has sent the rest
}

// negotiate picks the offer that Accept weighs highest. Among equals, one that is named beats
// a wildcard, then the client's order decides, then ours.
func negotiate(r *http.Request, offers ...*media) (*media, *refusal) {
	accept := strings.Join(r.Header["Accept"], ",")
	if accept == "" || accept == "*/*" || accept == offers[0].name {
		return offers[0], nil
	}
	var best *media
	var highest preference
	for _, offer := range offers {
		if found := preferenceFor(accept, offer.name); found.weight > 0 && found.beats(highest) {
			best, highest = offer, found
		}
	}
	if best != nil {
		return best, nil
	}
	names := make([]string, len(offers))
	for i, offer := range offers {
		names[i] = offer.name
	}
	return mediaJSON, refuse(http.StatusNotAcceptable, "Accept must allow one of %s", strings.Join(names, ", "))
}

type preference struct {
	weight              float64
	precision, position int
}

func (p preference) beats(other preference) bool {
	switch {
	case p.weight != other.weight:
		return p.weight > other.weight
	case p.precision != other.precision:
		return p.precision > other.precision
	}
	return p.position < other.position
}

// preferenceFor is what the most precise range of accept says of a media type.
func preferenceFor(accept, name string) (found preference) {
	position := 0
	for item := range strings.SplitSeq(accept, ",") {
		position++
		pattern, parameters, _ := strings.Cut(item, ";")
		if precision := matchPrecision(strings.ToLower(strings.TrimSpace(pattern)), name); precision > found.precision {
			found = preference{weightOf(parameters), precision, position}
		}
	}
	return found
}

func matchPrecision(pattern, name string) int {
	switch {
	case pattern == name:
		return 3
	case strings.HasSuffix(pattern, "/*") && strings.HasPrefix(name, pattern[:len(pattern)-1]):
		return 2
	case pattern == "*/*":
		return 1
	}
	return 0
}

func weightOf(parameters string) float64 {
	for parameter := range strings.SplitSeq(parameters, ";") {
		if text, ok := strings.CutPrefix(strings.TrimSpace(parameter), "q="); ok {
			if weight, err := strconv.ParseFloat(text, 64); err == nil {
				return weight
			}
		}
	}
	return 1
}

// refusal is an error of the server's own, given in the shape of a GraphQL response.
type refusal struct {
	status  int
	code    query.Code
	message string
}

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{status, query.BadUserInput, fmt.Sprintf(format, args...)}
}

func refusalOf(err *query.Error) *refusal {
	return &refusal{statusOf(err.Code), err.Code, err.Message}
}

func badRequest(format string, args ...any) *refusal {
	return refuse(http.StatusBadRequest, format, args...)
}

func (f *refusal) errors() gqlerror.List {
	return gqlerror.List{{Message: f.message, Extensions: map[string]any{"code": f.code}}}
}

func (f *refusal) write(w http.ResponseWriter, format *media) {
	if format != mediaGraphQL {
		format = mediaJSON
	}
	v := visitOf(w)
	v.code, v.message = f.code, f.message
	respond(w, f.status, format, f.json())
}

func (f *refusal) json() []byte { return marshal(map[string]any{"errors": f.errors()}) }

// marshal encodes the server's own values, all of which JSON can hold.
func marshal(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
