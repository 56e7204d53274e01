package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// nodePackage is one in a folder of bench, with a server.ts, and a Node that can run it.
type nodePackage struct{ folder, node string }

// installNodePackage prints the versions of some of its dependencies.
func (l *lab) installNodePackage(ctx context.Context, name string, dependencies ...string) (p nodePackage, err error) {
	p.folder = filepath.Join(l.module, "bench", name)
	if p.node, err = findNode(ctx); err != nil {
		return p, err
	}
	if !p.upToDate() {
		progress("Installing bench/%s", name)
		if _, err := output(p.command(ctx, filepath.Join(filepath.Dir(p.node), "npm"), "ci", "--ignore-scripts")); err != nil {
			return p, err
		}
	}
	for _, dependency := range dependencies {
		describe := "`" + dependency + " ${require('./node_modules/" + dependency + "/package.json').version} on Node ${process.version}`"
		version, err := output(p.command(ctx, p.node, "--print", describe))
		if err != nil {
			return p, err
		}
		fmt.Println(version)
	}
	return p, nil
}

func (p nodePackage) upToDate() bool {
	wanted, err := os.Stat(filepath.Join(p.folder, "package-lock.json"))
	if err != nil {
		return false
	}
	installed, err := os.Stat(filepath.Join(p.folder, "node_modules", ".package-lock.json"))
	return err == nil && !installed.ModTime().Before(wanted.ModTime())
}

func (p nodePackage) start(ctx context.Context, args ...string) (*server, error) {
	return startServer(p.command(ctx, p.node, append([]string{"server.ts"}, args...)...))
}

func (p nodePackage) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = p.folder
	cmd.Env = append(os.Environ(), "NODE_ENV=production", "GRAPHILE_ENV=production",
		"PATH="+filepath.Dir(p.node)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	return cmd
}

// findNode prefers the Node on the PATH. If that is too old, it installs one in the user's cache.
func findNode(ctx context.Context) (string, error) {
	if node, err := exec.LookPath("node"); err == nil && runsTypeScript(ctx, node) {
		return node, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "qis-bench", "node")
	node := filepath.Join(prefix, "bin", "node")
	if runsTypeScript(ctx, node) {
		return node, nil
	}
	progress("Installing Node 24 in %s", prefix)
	if _, err := output(exec.CommandContext(ctx, "micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", "nodejs=24")); err != nil {
		return "", fmt.Errorf("it needs Node 22.18 or later on the PATH, or micromamba to install it: %w", err)
	}
	return node, nil
}

// runsTypeScript holds from Node 22.18, which is also new enough for PostGraphile.
func runsTypeScript(ctx context.Context, node string) bool {
	return exec.CommandContext(ctx, node, "--eval", "process.exit(process.features.typescript ? 0 : 1)").Run() == nil
}
