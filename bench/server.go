package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"
)

const startTimeout = 2 * time.Minute

var announcedURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+/(graphql|people)`)

// server is a GraphQL or REST server in a process of its own.
type server struct {
	url string
	// key is the API key that requests carry, if any.
	key     string
	cmd     *exec.Cmd
	started time.Time
}

// startServer waits until the command prints its URL.
func startServer(cmd *exec.Cmd) (*server, error) {
	cmd.Stderr = os.Stderr
	printed, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s := &server{cmd: cmd, started: time.Now()}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	defer time.AfterFunc(startTimeout, func() { _ = cmd.Process.Kill() }).Stop()
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if s.url = announcedURL.FindString(lines.Text()); s.url != "" {
			go func() { _, _ = io.Copy(io.Discard, printed) }()
			return s, nil
		}
	}
	s.stop()
	return nil, fmt.Errorf("%s did not start serving: %s", filepath.Base(cmd.Path), cmd.ProcessState)
}

func (s *server) pid() int { return s.cmd.Process.Pid }

func (s *server) stop() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

// startQis serves a configuration. Servers of the same name have the same catalog.
func (l *lab) startQis(ctx context.Context, name, config string, flags ...string) (*server, error) {
	return l.startBinary(ctx, qisName, name, config, flags...)
}

// startBinary is startQis for either of the binaries that -against compares.
func (l *lab) startBinary(ctx context.Context, binary, name, config string, flags ...string) (*server, error) {
	program, err := l.build(ctx, binary, ".")
	if err != nil {
		return nil, err
	}
	base := filepath.Join(l.scratch, name)
	if err := os.WriteFile(base+".yaml", []byte(config), 0o600); err != nil {
		return nil, err
	}
	args := []string{"serve", "--listen", "127.0.0.1:0", "--config", base + ".yaml", "--catalog", base + ".db"}
	return startServer(exec.CommandContext(ctx, program, append(args, flags...)...))
}

// response is a GraphQL response whose root field is aliased to "result".
type response struct {
	body   []byte
	Data   struct{ Result json.RawMessage }
	Errors []struct {
		Extensions struct{ Code string }
	}
	Extensions struct {
		Explain []step
		Notices []json.RawMessage
	}
}

// step is one thing that qis did for a request.
type step struct {
	Source, Text string
	Rows         int
}

// post fails on any status but 200, and on any error or notice. It returns what it could read even then.
func (s *server) post(ctx context.Context, body []byte, explain bool) (r response, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, bytes.NewReader(body))
	if err != nil {
		return r, err
	}
	request.Header.Set("Content-Type", "application/json")
	if s.key != "" {
		request.Header.Set("Authorization", "Bearer "+s.key)
	}
	if explain {
		request.Header.Set("Qis-Explain", "true")
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return r, err
	}
	defer reply.Body.Close()
	if r.body, err = io.ReadAll(reply.Body); err != nil {
		return r, err
	}
	if json.Unmarshal(r.body, &r) != nil || reply.StatusCode != http.StatusOK || len(r.Errors)+len(r.Extensions.Notices) > 0 {
		return r, fmt.Errorf("%s was answered with %s: %.1000s", body, reply.Status, r.body)
	}
	return r, nil
}

// time is how long a request takes whose answer has been checked before, and must be the same.
func (s *server) time(ctx context.Context, body, checked []byte) (time.Duration, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept-Encoding", "identity")
	answer := bytes.NewBuffer(make([]byte, 0, len(checked)+bytes.MinRead))
	start := time.Now()
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer reply.Body.Close()
	_, err = answer.ReadFrom(reply.Body)
	took := time.Since(start)
	if err == nil && !bytes.Equal(answer.Bytes(), checked) {
		err = fmt.Errorf("%s was answered otherwise than before: %.300s", body, answer)
	}
	return took, err
}

// ask posts a document that has no variables.
func (s *server) ask(ctx context.Context, document string) (response, error) {
	return s.post(ctx, requestOf(document), false)
}

func requestOf(document string) []byte {
	body, _ := json.Marshal(map[string]string{"query": document})
	return body
}
