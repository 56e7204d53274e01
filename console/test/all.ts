// Runs every test file in one process, so that they share a browser.
import { readdirSync } from "node:fs";

for (const name of readdirSync("test").sort()) {
  if (name.endsWith(".test.ts")) await import(`./${name}`);
}
