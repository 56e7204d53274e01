package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// postGraphile is the package in bench/postgraphile, and a Node that can run it.
type postGraphile struct{ folder, node string }

func (l *lab) installPostGraphile(ctx context.Context) (p postGraphile, err error) {
	p.folder = filepath.Join(l.module, "bench", "postgraphile")
	if p.node, err = findNode(ctx); err != nil {
		return p, err
	}
	if !p.upToDate() {
		progress("Installing PostGraphile")
		if _, err := output(p.command(ctx, filepath.Join(filepath.Dir(p.node), "npm"), "ci", "--ignore-scripts")); err != nil {
			return p, err
		}
	}
	const describe = "`PostGraphile ${require('./node_modules/postgraphile/package.json').version} on Node ${process.version}`"
	versions, err := output(p.command(ctx, p.node, "--print", describe))
	if err == nil {
		fmt.Println(versions)
	}
	return p, err
}

func (p postGraphile) upToDate() bool {
	wanted, err := os.Stat(filepath.Join(p.folder, "package-lock.json"))
	if err != nil {
		return false
	}
	installed, err := os.Stat(filepath.Join(p.folder, "node_modules", ".package-lock.json"))
	return err == nil && !installed.ModTime().Before(wanted.ModTime())
}

func (p postGraphile) start(ctx context.Context, databaseURL string) (*server, error) {
	return startServer(p.command(ctx, p.node, "server.ts", databaseURL))
}

func (p postGraphile) command(ctx context.Context, program string, args ...string) *exec.Cmd {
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
