import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { buildClientSchema, getIntrospectionQuery, type GraphQLSchema, type IntrospectionQuery } from "graphql";

/** A running `qis demo`, in a folder of its own. */
export interface Demo {
  url: string;
  /** Runs SQL on one of its databases, without telling qis. */
  alter(source: string, sql: string): void;
  /** Drops receptor.location, without telling qis. */
  dropColumn(): void;
}

export function binary(): string {
  const path = process.env.QIS_BINARY;
  if (!path) throw new Error("set QIS_BINARY to the path of a built qis");
  return path;
}

async function serve(folder: string): Promise<{ url: string; stop(): Promise<void> }> {
  const server = spawn(binary(), ["demo", "--dir", folder, "--listen", "127.0.0.1:0", "--watch", "0"]);
  const closed = once(server, "close");
  let log = "";
  server.stderr.on("data", (chunk: Buffer) => (log += chunk.toString()));
  const stop = async () => {
    server.kill();
    await closed;
  };
  for await (const line of createInterface({ input: server.stdout })) {
    const url = /http:\S+\/graphql/.exec(line)?.[0];
    if (url) {
      server.stdout.resume();
      return { url, stop };
    }
  }
  await closed;
  throw new Error(`qis did not start: ${log}`);
}

/** Starts the demo for one test. Given a manifest, it allows only the operations in it. */
export async function startDemo(t: TestContext, manifest?: object): Promise<Demo> {
  const folder = mkdtempSync(join(tmpdir(), "qis-clients-"));
  let server = await serve(folder);
  t.after(async () => {
    await server.stop();
    rmSync(folder, { recursive: true });
  });
  if (manifest) {
    await server.stop();
    writeFileSync(join(folder, "manifest.json"), JSON.stringify(manifest));
    appendFileSync(join(folder, "qis.yaml"), "\noperations: manifest.json\npersisted_only: true\n");
    server = await serve(folder);
  }
  const alter = (source: string, sql: string) => void execFileSync(binary(), ["demo", "alter", "--dir", folder, "--source", source, sql]);
  return { url: server.url, alter, dropColumn: () => alter("pharm", "ALTER TABLE receptor DROP COLUMN location") };
}

/** Posts a document, and gives its data or throws its errors. */
export async function ask<Data>(url: string, query: string): Promise<Data> {
  const response = await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify({ query }) });
  const { data, errors } = (await response.json()) as { data: Data; errors?: unknown };
  if (errors) throw new Error(JSON.stringify(errors));
  return data;
}

export async function introspect(url: string): Promise<GraphQLSchema> {
  return buildClientSchema(await ask<IntrospectionQuery>(url, getIntrospectionQuery()));
}
