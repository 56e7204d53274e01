import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingHttpHeaders, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import type { GraphQLSchema } from "graphql";
import { createHandler } from "graphql-http/lib/use/http";
import { binary } from "./demo";

/** A real GraphQL server, whose schema a test may change while it runs. */
export interface Service {
  url: string;
  server: Server;
  schema: GraphQLSchema;
  /** While it is set, the service answers 503. */
  down: boolean;
  /** The headers of each request so far. */
  requests: IncomingHttpHeaders[];
}

export async function listen(t: TestContext, server: Server): Promise<string> {
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  t.after(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/graphql`;
}

export async function startService(t: TestContext, schema: GraphQLSchema): Promise<Service> {
  const handle = createHandler({ schema: () => service.schema });
  const server = createServer((request, response) => {
    service.requests.push(request.headers);
    if (service.down) response.writeHead(503).end();
    else void handle(request, response);
  });
  const service: Service = { url: await listen(t, server), server, schema, down: false, requests: [] };
  return service;
}

export interface Answer {
  data?: unknown;
  errors?: { message: string; path?: (string | number)[]; extensions?: { code?: string } }[];
  extensions?: { notices?: { code: string; element: string }[] };
}

export interface Qis {
  url: string;
  folder: string;
  post(query: string, variables?: object, headers?: Record<string, string>): Promise<Answer>;
}

/** Runs `qis serve` with a configuration and some files beside it. It looks at its sources only when a request makes it. */
export async function startQis(t: TestContext, config: object, files: Record<string, string> = {}): Promise<Qis> {
  const folder = mkdtempSync(join(tmpdir(), "qis-clients-"));
  for (const [name, text] of Object.entries({ ...files, "qis.yaml": JSON.stringify(config) })) writeFileSync(join(folder, name), text);
  const server = spawn(binary(), ["serve", "--listen", "127.0.0.1:0", "--watch", "0"], { cwd: folder });
  const closed = once(server, "close");
  let log = "";
  server.stderr.on("data", (chunk: Buffer) => (log += chunk.toString()));
  t.after(async () => {
    server.kill();
    await closed;
    rmSync(folder, { recursive: true });
  });
  for await (const line of createInterface({ input: server.stdout })) {
    const url = /http:\S+\/graphql/.exec(line)?.[0];
    if (!url) continue;
    server.stdout.resume();
    const post: Qis["post"] = async (query, variables, headers) => {
      const response = await fetch(url, { method: "POST", headers: { "content-type": "application/json", ...headers }, body: JSON.stringify({ query, variables }) });
      return (await response.json()) as Answer;
    };
    return { url, folder, post };
  }
  await closed;
  throw new Error(`qis did not start: ${log}`);
}
