package manual

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
	"github.com/vektah/gqlparser/v2/parser"

	"qis/internal/cli"
)

// mostNotRun keeps the mark from becoming a habit.
const mostNotRun = 22

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"qis": func() { os.Exit(cli.Main()) }})
}

func TestExamples(t *testing.T) {
	var run, notRun int
	for _, p := range pages("README.md", "docs/*.md") {
		var examples []example
		for _, e := range p.examples() {
			if reason, marked := strings.CutPrefix(e.mark, "not run: "); marked {
				t.Logf("%s:%d is not run: %s", p.path, e.line, reason)
				notRun++
			} else {
				examples = append(examples, e)
			}
		}
		if run += len(examples); len(examples) == 0 {
			continue
		}
		t.Run(filepath.Base(p.path), func(t *testing.T) {
			t.Parallel()
			r := newReader(t, p)
			for _, e := range examples {
				if err := r.follow(e); err != nil {
					t.Errorf("%s:%d: %v", p.path, e.line, err)
				}
			}
		})
	}
	t.Logf("%d examples are run, and %d are not", run, notRun)
	if notRun > mostNotRun || run < notRun {
		t.Errorf("too many examples are not run")
	}
}

var outsideServer = regexp.MustCompile(`(postgres|mysql|trino|qis\+https?|rest\+https)://|(url: "?|issuer: "?|=|curl )https://`)

func (r *reader) follow(e example) error {
	if address := outsideServer.FindString(e.text); address != "" && (e.mark != "alone" || strings.Contains(e.text, "sources:")) {
		return fmt.Errorf("it would reach an outside server (%s), and is not marked", address)
	}
	switch e.language {
	case "yaml":
		return r.configure(e)
	case "graphql":
		return r.graphql(e.text)
	case "sql":
		return r.sql(e)
	case "xml":
		return r.importQuery(e.text)
	default:
		return r.shell(e)
	}
}

type object = map[string]any

const health = `{ qis { sources { name health error } queries { name status } views { name status } roles { name status } operations { name status }
	ontologies { name problem } mappings { element status } } }`

var unhealthy = regexp.MustCompile(`DOWN|DEGRADED|PARTIAL|BROKEN|"problem":"`)

func (r *reader) configure(e example) error {
	var settings, added object
	r.check(yaml.Unmarshal(must(os.ReadFile(filepath.Join(r.folder, "qis.yaml"))), &settings))
	if err := yaml.Unmarshal([]byte(e.text), &added); err != nil {
		return err
	}
	for key, value := range added {
		switch present := settings[key].(type) {
		case object:
			maps.Copy(present, value.(object))
		case []any:
			settings[key] = append(present, value.([]any)...)
		default:
			settings[key] = value
		}
	}
	file := "alone.yaml"
	if e.mark != "alone" {
		file, r.stale = "qis.yaml", true
	}
	r.write(file, string(must(json.Marshal(settings))))
	if got := r.qis("query", "--config", file, "--graphql", health); got.status != "0" || unhealthy.MatchString(got.stdout) {
		return errors.New(got.String())
	}
	return nil
}

func (r *reader) sql(e example) error {
	args := []string{"query", "--sql", e.text}
	for variable := range strings.FieldsSeq(strings.TrimPrefix(e.mark, "with")) {
		args = append(args, "--var", variable)
	}
	got := r.qis(args...)
	if got.status != "0" {
		return errors.New(got.String())
	}
	return foundSomething(got.stdout)
}

func (r *reader) importQuery(xml string) error {
	if err := r.graphql(fmt.Sprintf(`mutation { qisImportQuery(name: "imported", xml: """%s""") { name } }`, xml)); err != nil {
		return err
	}
	return r.graphql(`{ imported(transmitter: "dopamine") { __typename } }`)
}

var (
	code          = regexp.MustCompile(`"code":"(\w+)"`)
	codeInComment = regexp.MustCompile(`#.*?\b([A-Z]+_[A-Z]+)\b`)
	date          = regexp.MustCompile(`\d{4}-\d\d-\d\d`)
	serving       = regexp.MustCompile(`(qis|go run \.) (serve|source-server|demo( --|\n))`)
)

func (r *reader) shell(e example) error {
	if serving.MatchString(e.text) {
		r.stale = false
	} else if strings.Contains(e.text, "curl") {
		r.server()
	}
	got := r.run(e.text)
	if "exit "+got.status != cmp.Or(e.mark, "exit 0") {
		return errors.New(got.String())
	}
	if e.output != "" && date.ReplaceAllString(got.stdout, "") != date.ReplaceAllString(e.output, "") {
		return fmt.Errorf("it prints\n%s", got.stdout)
	}
	for _, met := range code.FindAllStringSubmatch(got.stdout, -1) {
		if !strings.Contains(e.text+e.output, met[1]) {
			return fmt.Errorf("it meets %s, and does not say so\n%s", met[1], got.stdout)
		}
	}
	for _, named := range codeInComment.FindAllStringSubmatch(e.text, -1) {
		if !strings.Contains(got.stdout, named[1]) {
			return fmt.Errorf("it does not meet %s\n%s", named[1], got.stdout)
		}
	}
	return nil
}

var fileComment = regexp.MustCompile(`(?m)^# (\S+\.graphql)$`)

// graphql sends each operation, unless comments name the files that they belong in.
func (r *reader) graphql(text string) error {
	if files := fileComment.FindAllStringSubmatch(text, -1); files != nil {
		for i, content := range fileComment.Split(text, -1)[1:] {
			r.write(files[i][1], content)
		}
		return nil
	}
	document, err := parser.ParseQuery(&ast.Source{Input: text})
	if err != nil {
		return err
	}
	var failures []error
	for _, operation := range document.Operations {
		var one strings.Builder
		formatter.NewFormatter(&one).FormatQueryDocument(&ast.QueryDocument{Operations: ast.OperationList{operation}})
		failures = append(failures, r.send(one.String(), operation.Operation == ast.Subscription))
	}
	return errors.Join(failures...)
}

// send judges the first answer. A subscription may have none yet, but one that is refused has it at once.
func (r *reader) send(operation string, mayBeSilent bool) error {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	request := must(http.NewRequestWithContext(ctx, http.MethodPost, r.server()+"/graphql", bytes.NewReader(must(json.Marshal(object{"query": operation})))))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	if mayBeSilent {
		defer time.AfterFunc(time.Second, cancel).Stop()
	}
	lines := bufio.NewScanner(response.Body)
	for lines.Buffer(nil, 1<<24); lines.Scan(); {
		if answer, ok := strings.CutPrefix(lines.Text(), "data:"); ok {
			return foundSomething(answer)
		}
	}
	if ctx.Err() == nil {
		return fmt.Errorf("no answer, and the status %s", response.Status)
	}
	return nil
}

func foundSomething(answer string) error {
	var response struct {
		Data               map[string]json.RawMessage
		Errors, Extensions json.RawMessage
	}
	if err := json.Unmarshal([]byte(answer), &response); err != nil {
		return err
	}
	empty := func(field json.RawMessage) bool {
		return slices.Contains([]string{"null", "[]", "false"}, string(field))
	}
	if response.Errors != nil || response.Extensions != nil || slices.ContainsFunc(slices.Collect(maps.Values(response.Data)), empty) {
		return errors.New(answer)
	}
	return nil
}
