// Bundles the front end into dist/, gzipped, where the Go package embeds it.
// With --console it leaves GraphiQL, which takes far longer, and the licences as they are.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { build } from "esbuild";

const outdir = "dist";
const whole = !process.argv.includes("--console");

const consoleEntries = [
  { in: "src/page.html", out: "console" },
  { in: "src/main.tsx", out: "console" },
  { in: "src/icon.svg", out: "icon" },
];
const graphiqlEntries = [
  { in: "src/graphiql/page.html", out: "graphiql" },
  { in: "src/graphiql/main.tsx", out: "graphiql" },
  { in: "monaco-editor/esm/vs/editor/editor.worker.js", out: "editor.worker" },
  { in: "monaco-editor/esm/vs/language/json/json.worker.js", out: "json.worker" },
  { in: "monaco-graphql/esm/graphql.worker.js", out: "graphql.worker" },
];

function bundle(entryPoints: typeof consoleEntries) {
  return build({
    entryPoints,
    loader: { ".html": "copy", ".svg": "copy", ".ttf": "file", ".woff2": "file" },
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
}

// Built together, each would change the other's bytes, and the console would keep code that only GraphiQL uses.
const bundles = await Promise.all((whole ? [consoleEntries, graphiqlEntries] : [consoleEntries]).map(bundle));

mkdirSync(outdir, { recursive: true });
const saved = bundles.flatMap(({ outputFiles }) => outputFiles).map((file) => save(basename(file.path), file.contents));
if (whole) {
  saved.push(save("licenses.txt", Buffer.from(licenses(bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs))))));
  for (const name of readdirSync(outdir)) {
    if (!saved.includes(name)) rmSync(join(outdir, name));
  }
}

/** Versions of zlib pack the same content differently, so a file whose content is current is left alone. */
function save(name: string, contents: Uint8Array): string {
  const path = join(outdir, `${name}.gz`);
  if (!existsSync(path) || !gunzipSync(readFileSync(path)).equals(contents)) {
    writeFileSync(path, gzipSync(contents, { level: 9 }));
  }
  return basename(path);
}

/** The licence of every package that went into the bundle. */
function licenses(inputs: string[]): string {
  const folders = inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  return [...new Set(folders)].filter(existsSync).sort().map(licenseOf).join("\n\n");
}

function licenseOf(folder: string): string {
  const manifest: Record<string, string> = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => readFileSync(join(folder, name), "utf8"));
  return [`== ${manifest.name} ${manifest.version} (${manifest.license}) ==`, ...texts].join("\n\n");
}
