// Runs the real binary, and a headless Chromium that fails a test on any console error or request to another host.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { after, type TestContext } from "node:test";
import { gunzipSync } from "node:zlib";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";

const { QIS_BINARY, QIS_CHROMIUM = "/usr/bin/chromium", QIS_SCREENSHOTS, QIS_FRESH_BUNDLE } = process.env;

function binary(): string {
  assert(QIS_BINARY, "set QIS_BINARY to the path of a built qis");
  return QIS_BINARY;
}

export interface Qis {
  /** Such as http://127.0.0.1:4000. */
  origin: string;
  folder: string;
  /** Runs SQL on one of the demo's databases, without telling qis. */
  alter(sql: string, source?: "pharm" | "cells" | "survey"): void;
  /** Runs GraphQL as another client would, and gives its data or throws its errors. */
  ask<Data>(query: string, headers?: Record<string, string>): Promise<Data>;
  /** Stops the process where it is, with its connections open, or lets it go on. */
  freeze(frozen: boolean): void;
  stop(): Promise<void>;
}

async function run(folder: string, command: string[]): Promise<Qis> {
  const server = spawn(binary(), [...command, "--listen", "127.0.0.1:0", "--watch", "200ms"], { cwd: folder });
  const closed = once(server, "close");
  let log = "";
  server.stderr.on("data", (chunk: Buffer) => {
    log += chunk.toString();
  });
  for await (const line of createInterface({ input: server.stdout })) {
    const origin = /http:\/\/[\d.:]+/.exec(line)?.[0];
    if (!origin) continue;
    server.stdout.resume();
    return {
      origin,
      folder,
      alter: (sql, source = "pharm") => void execFileSync(binary(), ["demo", "alter", "--dir", folder, "--source", source, sql]),
      ask: (query, headers) => ask(origin, query, headers),
      freeze: (frozen) => void server.kill(frozen ? "SIGSTOP" : "SIGCONT"),
      stop: async () => {
        server.kill("SIGCONT");
        server.kill();
        await closed;
      },
    };
  }
  await closed;
  throw new Error(`qis did not start: ${log}`);
}

async function ask<Data>(origin: string, query: string, headers?: Record<string, string>): Promise<Data> {
  const init = { method: "POST", headers: { "content-type": "application/json", ...headers }, body: JSON.stringify({ query }) };
  const { data, errors } = await (await fetch(`${origin}/graphql`, init)).json();
  assert.equal(errors, undefined, JSON.stringify(errors));
  return data;
}

const endings = new WeakMap<TestContext, (() => Promise<void> | void)[]>();

/** Ends things in the reverse of the order in which they began, so that no page sees its server go. */
function atEnd(t: TestContext, end: () => Promise<void> | void): void {
  if (!endings.has(t)) {
    endings.set(t, []);
    t.after(async () => {
      const failures: unknown[] = [];
      for (const next of endings.get(t) ?? []) await Promise.resolve().then(next).catch(failures.push.bind(failures));
      if (failures.length > 0) throw failures[0];
    });
  }
  endings.get(t)?.unshift(end);
}

async function start(t: TestContext, command: string[], files: Record<string, string>): Promise<Qis> {
  const folder = mkdtempSync(join(tmpdir(), "qis-console-"));
  atEnd(t, () => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const qis = await run(folder, command);
  atEnd(t, qis.stop);
  return qis;
}

/** Serves the demo for one test. */
export function startDemo(t: TestContext): Promise<Qis> {
  return start(t, ["demo", "--dir", "."], {});
}

/** Serves a folder with these files, of which one is qis.yaml, for one test. */
export function startWith(t: TestContext, files: Record<string, string>, command = "serve"): Promise<Qis> {
  return start(t, [command], files);
}

const unwantedFeatures = [
  // Each window would load two pages of its own for an address bar that nobody sees.
  "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
  // Our list replaces Playwright's, which turns off what calls other hosts or upsets its waits.
  "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch",
  "AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding",
  "HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,SuppressFullscreenFromUnfocusedView,ThirdPartyStoragePartitioning",
];

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

/** Opens a path in a browser of laptop size that shares nothing with any other. Errors that match `expected` are let pass. */
export async function visit(t: TestContext, qis: Qis, path: string, expected?: RegExp): Promise<Page> {
  browser ??= chromium.launch({ executablePath: QIS_CHROMIUM, args: [`--disable-features=${unwantedFeatures}`] });
  const context = await (await browser).newContext({ viewport: { width: 1366, height: 768 }, baseURL: qis.origin });
  context.setDefaultTimeout(30_000);
  const faults: string[] = [];
  const checkHost = (url: string) =>
    new URL(url.replace(/^blob:/, "")).host === new URL(qis.origin).host || faults.push(`request to ${url}`);
  context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  context.on("weberror", (fault) => faults.push(String(fault.error().stack)));
  context.on("request", (request) => checkHost(request.url()));
  context.on("page", (tab) => tab.on("websocket", (socket) => checkHost(socket.url())));
  const page = await context.newPage();
  atEnd(t, async () => {
    if (QIS_SCREENSHOTS) await page.screenshot({ path: join(QIS_SCREENSHOTS, "last.png") });
    const unexpected = faults.filter((fault) => !expected?.test(fault));
    await context.close();
    assert.deepEqual(unexpected, []);
  });
  if (QIS_FRESH_BUNDLE) {
    await context.route("**/assets/console.*", (route) => {
      const name = basename(route.request().url());
      const body = gunzipSync(readFileSync(`dist/${name}.gz`));
      return route.fulfill({ body, contentType: name.endsWith(".css") ? "text/css" : "text/javascript" });
    });
  }
  await page.goto(path);
  return page;
}

/** Waits until a part of the page shows a text. */
export function shows(part: Locator | Page, text: string | RegExp): Promise<void> {
  return part.getByText(text).filter({ visible: true }).first().waitFor();
}

/** Goes to an address of the console as a link would, which is far quicker than loading the page again. */
export function open(page: Page, address: string): Promise<void> {
  return page.evaluate((next) => history.pushState(null, "", next), `/console/${address}`);
}

/** Opens another tab of a page's browser. */
export async function newTab(page: Page, path: string): Promise<Page> {
  const tab = await page.context().newPage();
  await tab.goto(path);
  return tab;
}

/** Presses Tab until a control has the focus, and then some keys. It fails if the keyboard cannot reach the control. */
export async function tabTo(control: Locator, ...keys: string[]): Promise<void> {
  const { keyboard } = control.page();
  const focused = control.and(control.page().locator(":focus"));
  await control.waitFor();
  for (let presses = 0; (await focused.count()) === 0; presses++) {
    assert(presses < 80, `Tab does not reach ${control}`);
    await keyboard.press("Tab");
  }
  for (const key of keys) await keyboard.press(key);
}

/** Saves pictures of the page on a laptop and a phone, light and dark, if QIS_SCREENSHOTS names a folder. */
export async function screenshot(page: Page, name: string): Promise<void> {
  const size = page.viewportSize();
  if (!QIS_SCREENSHOTS || !size) return;
  for (const viewport of [
    { width: 1280, height: 800 },
    { width: 390, height: 1200 },
  ]) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(QIS_SCREENSHOTS, `${name}-${viewport.width}-${colorScheme}.png`) });
    }
  }
  await page.setViewportSize(size);
}
