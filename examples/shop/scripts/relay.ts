// Compiles the shop's operations with Relay, which finds them only in graphql`…` tags.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { parse, print } from "graphql";

const projects = { customer: ["customer", "relay"], staff: ["staff"] };

for (const [project, files] of Object.entries(projects)) {
  const definitions = files.flatMap((file) => parse(readFileSync(`operations/${file}.graphql`, "utf8")).definitions);
  const tags = definitions.map((definition) => `graphql\`${print(definition)}\`;\n`);
  mkdirSync(`generated/relay/${project}`, { recursive: true });
  writeFileSync(`generated/relay/${project}/operations.ts`, tags.join(""));
}
execFileSync("relay-compiler", ["--noWatchman", "--output", "quiet-with-errors"], { stdio: "inherit" });
