package trinotest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"qis/internal/testkit/testproc"
)

// properties has the port twice. The longest query is raised for the suite's 70,000 pairs of keys.
const properties = `node.environment=test
node.bind-ip=127.0.0.1
node.internal-address=127.0.0.1
http-server.http.port=%[1]d
http-server.log.enabled=false
discovery.uri=http://127.0.0.1:%[1]d
catalog.management=dynamic
catalog.store=memory
query.max-length=4000000
query.min-expire-age=2m
query.max-history=10
task.concurrency=1
task.info-update-interval=10s
task.status-refresh-max-wait=10s
exchange.acknowledge-pages=false
`

const accessControl = `access-control.name=file
security.config-file=rules.json
security.refresh-period=100ms
`

// server is a Trino of one node in a temporary folder. Neither outlives the process that made it.
type server struct {
	folder string
	port   int
}

// start runs the Trino of a conda environment on a free loopback port, with only the plugins that tests use.
func start(environment string) (*server, error) {
	home := filepath.Join(environment, "opt", "trino-server")
	if _, err := os.Stat(home); err != nil {
		return nil, fmt.Errorf("%s must name an environment with trino-server: %w", variable, err)
	}
	folder, err := testproc.NewFolder("trino")
	if err != nil {
		return nil, err
	}
	s := &server{folder: folder.Path}
	if s.port, err = testproc.FreePort(); err != nil {
		return nil, err
	}
	if err := s.configure(home); err != nil {
		return nil, err
	}
	ping := func() error { return s.execute("SELECT count(*) FROM system.runtime.nodes") }
	_, err = folder.Serve(ping, "KILL", filepath.Join(environment, "bin", "java"), "-Xms2G", "-Xmx3G",
		"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:ActiveProcessorCount=1", "-XX:ReservedCodeCacheSize=512M",
		"-Djdk.attach.allowAttachSelf=true", "-Dfile.encoding=UTF-8", "-Duser.timezone=America/New_York", "-Dconfig=etc/config.properties",
		"-cp", filepath.Join(home, "lib", "*"), "io.trino.server.TrinoServer")
	return s, err
}

func (s *server) configure(home string) error {
	for _, name := range []string{"etc", "plugin"} {
		if err := os.Mkdir(filepath.Join(s.folder, name), 0o755); err != nil {
			return err
		}
	}
	for _, name := range []string{"tpch", "memory", "postgresql"} {
		if err := os.Symlink(filepath.Join(home, "plugin", name), filepath.Join(s.folder, "plugin", name)); err != nil {
			return err
		}
	}
	for name, text := range map[string]string{
		"etc/config.properties": fmt.Sprintf(properties, s.port), "etc/access-control.properties": accessControl, "rules.json": openRules,
	} {
		if err := s.write(name, text); err != nil {
			return err
		}
	}
	return nil
}

// write replaces a file at once, since the server may be reading it.
func (s *server) write(name, text string) error {
	draft := filepath.Join(s.folder, "draft")
	if err := os.WriteFile(draft, []byte(text), 0o644); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(s.folder, name))
}

func (s *server) address() string { return "127.0.0.1:" + strconv.Itoa(s.port) }
