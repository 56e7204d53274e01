import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import initSqlite from "sql.js";

export const roles = ["customer", "staff"] as const;
export type Role = (typeof roles)[number];

/** A running `qis serve`. */
export interface Gateway {
  url: string;
  keys: Record<Role, string>;
  stop(): Promise<void>;
}

const binary = process.env.QIS_BINARY ?? "qis";

async function createDatabase(path: string): Promise<void> {
  const sqlite = await initSqlite();
  const database = new sqlite.Database();
  database.run(readFileSync("shop.sql", "utf8"));
  writeFileSync(path, database.export());
}

/** Serves the qis.yaml of a folder, on a free port and with new keys. It creates shop.db if there is none. */
export async function startGateway(folder: string): Promise<Gateway> {
  const database = join(folder, "shop.db");
  if (!existsSync(database)) await createDatabase(database);

  const keys = { customer: randomUUID(), staff: randomUUID() };
  const server = spawn(binary, ["serve", "--listen", "127.0.0.1:0"], {
    cwd: folder,
    env: { ...process.env, CUSTOMER_KEY: keys.customer, STAFF_KEY: keys.staff },
    stdio: ["ignore", "pipe", "inherit"],
  });
  await once(server, "spawn");
  const closed = once(server, "close");
  const stop = async () => {
    server.kill();
    await closed;
  };
  for await (const line of createInterface({ input: server.stdout })) {
    const url = /http:\S+\/graphql/.exec(line)?.[0];
    if (url) {
      server.stdout.resume();
      return { url, keys, stop };
    }
  }
  throw new Error("qis did not start");
}

/** Serves a fresh copy of the sample, which is deleted when it stops. */
export async function startScratchGateway(): Promise<Gateway> {
  const folder = mkdtempSync(join(tmpdir(), "qis-shop-"));
  copyFileSync("qis.yaml", join(folder, "qis.yaml"));
  const gateway = await startGateway(folder);
  const stop = async () => {
    await gateway.stop();
    rmSync(folder, { recursive: true });
  };
  return { ...gateway, stop };
}

/** The headers of a request by a role. */
export function headersFor(gateway: Gateway, role: Role): Record<string, string> {
  return { authorization: `Bearer ${gateway.keys[role]}`, "content-type": "application/json" };
}
