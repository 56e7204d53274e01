// Writes the types of the curator API for gql.tada, and validates every document in src/ against it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { minifyIntrospection, outputIntrospectionFile } from "@gql.tada/internal/introspection";
import { buildSchema, introspectionFromSchema, NoUnusedFragmentsRule, parse, specifiedRules, validate } from "graphql";

function filesIn(folder: string, ending: RegExp): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => ending.test(name))
    .map((name) => join(folder, name));
}

const read = (path: string) => readFileSync(path, "utf8");

const schema = buildSchema(read("../schema.graphqls"));
const introspection = minifyIntrospection(introspectionFromSchema(schema));
writeFileSync("src/api/schema.d.ts", outputIntrospectionFile(introspection, { fileType: ".d.ts", shouldPreprocess: true }));

const documents = filesIn("src", /\.tsx?$/).flatMap((path) =>
  [...read(path).matchAll(/\bgraphql\(\s*`([^`]*)`/g)].map(([, text = ""]) => ({ path, text: text.replaceAll("@_unmask", "") })),
);
const isFragment = ({ text }: { text: string }) => text.trimStart().startsWith("fragment");
const fragments = documents.filter(isFragment).map(({ text }) => text);
const rules = specifiedRules.filter((rule) => rule !== NoUnusedFragmentsRule);

for (const { path, text } of documents.filter((document) => !isFragment(document))) {
  for (const error of validate(schema, parse([text, ...fragments].join("\n")), rules)) {
    console.error(`${path}: ${error.message}`);
    process.exitCode = 1;
  }
}
