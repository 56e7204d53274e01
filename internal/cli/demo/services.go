package demo

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"qis/internal/cli/demo/service"
	"qis/versioning"
)

// The parts of the demo's subgraphs that its instructions name.
const (
	// Federated reads both subgraphs and a database, and shows the field that DroppedField names.
	Federated    = "{ studies { title year method { name } neuron { name } } }"
	DroppedField = "Study.year"
)

var subgraphs = []string{"studies", "methods"}

var methods = []service.Object{
	{"id": "patch", "name": "Whole-cell patch clamp", "measures": "currents"},
	{"id": "imaging", "name": "Two-photon imaging", "measures": "calcium"},
}

var studies = []service.Object{
	{"id": "1", "title": "Place fields in a long corridor", "year": 2019, "neuronId": 1, "method": service.Object{"id": "imaging"}},
	{"id": "2", "title": "Complex spikes during reaching", "year": 2021, "neuronId": 3, "method": service.Object{"id": "imaging"}},
	{"id": "3", "title": "Pacemaking after a pause", "year": 2022, "neuronId": 8, "method": service.Object{"id": "patch"}},
}

// Services are the demo's two subgraphs, which run in its own process.
type Services struct {
	// Sources are written NAME=URL. They are not in qis.yaml, since their port changes from run to run.
	Sources []string
	Links   []versioning.Link
	server  *http.Server
}

// StartServices serves the subgraphs of a demo's folder on loopback.
func StartServices(folder string) (*Services, error) {
	routes := http.NewServeMux()
	for _, name := range subgraphs {
		path := filepath.Join(folder, name+".graphql")
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			sdl, _ := data.ReadFile("data/" + name + ".graphql") // it is embedded
			if err := os.WriteFile(path, sdl, 0o644); err != nil {
				return nil, err
			}
		}
		routes.HandleFunc("POST /"+name, func(w http.ResponseWriter, r *http.Request) { serveSubgraph(w, r, path) })
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Services{server: &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}}
	go s.server.Serve(listener) //nolint:errcheck // it ends with Close
	for _, name := range subgraphs {
		s.Sources = append(s.Sources, fmt.Sprintf("%s=graphql+http://%s/%[1]s", name, listener.Addr()))
	}
	s.Links = []versioning.Link{{From: []string{"studies.Study.neuronId"}, To: []string{"cells.neuron.neuron_id"}, Name: "neuron"}}
	return s, nil
}

// Close stops them.
func (s *Services) Close() error { return s.server.Close() }

func serveSubgraph(w http.ResponseWriter, r *http.Request, path string) {
	sdl, err := os.ReadFile(path)
	var subgraph *service.Service
	if err == nil {
		subgraph, err = service.New(string(sdl), service.Object{"studies": studies, "methods": methods}, map[string][]service.Object{"Study": studies, "Method": methods})
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	subgraph.ServeHTTP(w, r)
}

// DropField takes a field, written Type.field, out of the first subgraph that has it, and names the file that it has changed.
func DropField(folder, element string) (file string, _ error) {
	if !holdsDemo(folder) {
		return "", errNoDemo(folder)
	}
	typeName, field, _ := strings.Cut(element, ".")
	line := regexp.MustCompile(`(?m)(^type ` + regexp.QuoteMeta(typeName) + `\b[^}]*?\n)(?: *"[^\n]*\n)? *` + regexp.QuoteMeta(field) + `[:(].*\n`)
	for _, name := range subgraphs {
		file = name + ".graphql"
		sdl, err := os.ReadFile(filepath.Join(folder, file))
		if err != nil {
			return "", err
		}
		if !line.Match(sdl) {
			continue
		}
		changed := line.ReplaceAll(sdl, []byte("$1"))
		if _, err := service.New(string(changed), nil, nil); err != nil {
			return "", fmt.Errorf("%s is unchanged, since it would not be valid: %w", file, err)
		}
		return file, os.WriteFile(filepath.Join(folder, file), changed, 0o644)
	}
	return "", fmt.Errorf("the demo's subgraphs have no field %s: name one as %s is", element, DroppedField)
}
