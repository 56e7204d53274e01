// Bundles the front end into dist/, gzipped, where the Go package embeds it.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { build, type Metafile } from "esbuild";

const outdir = "dist";

const { outputFiles, metafile } = await build({
  entryPoints: [
    { in: "src/graphiql.html", out: "graphiql" },
    { in: "src/graphiql.tsx", out: "graphiql" },
    { in: "src/icon.svg", out: "icon" },
    { in: "monaco-editor/esm/vs/editor/editor.worker.js", out: "editor.worker" },
    { in: "monaco-editor/esm/vs/language/json/json.worker.js", out: "json.worker" },
    { in: "monaco-graphql/esm/graphql.worker.js", out: "graphql.worker" },
  ],
  loader: { ".html": "copy", ".svg": "copy", ".ttf": "file" },
  assetNames: "[name]",
  define: { "process.env.NODE_ENV": '"production"' },
  bundle: true,
  minify: true,
  target: "es2022",
  legalComments: "none",
  metafile: true,
  write: false,
  outdir,
});

rmSync(outdir, { recursive: true, force: true });
mkdirSync(outdir);
for (const file of outputFiles) {
  save(basename(file.path), file.contents);
}
save("licenses.txt", licenses(metafile));

function save(name: string, contents: Uint8Array | string): void {
  writeFileSync(join(outdir, `${name}.gz`), gzipSync(contents, { level: 9 }));
}

/** The licence of every package that went into the bundle. */
function licenses({ inputs }: Metafile): string {
  const folders = Object.keys(inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  return [...new Set(folders)].filter(existsSync).sort().map(licenseOf).join("\n\n");
}

function licenseOf(folder: string): string {
  const manifest: Record<string, string> = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => readFileSync(join(folder, name), "utf8"));
  return [`== ${manifest.name} ${manifest.version} (${manifest.license}) ==`, ...texts].join("\n\n");
}
