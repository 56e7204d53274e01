// Writes each role's schema to generated/, with the types of its operations.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { codegen } from "@graphql-codegen/core";
import * as typedDocuments from "@graphql-codegen/typed-document-node";
import * as operationTypes from "@graphql-codegen/typescript-operations";
import { buildClientSchema, getIntrospectionQuery, parse, printSchema, type IntrospectionQuery } from "graphql";
import { headersFor, roles, startScratchGateway, type Gateway, type Role } from "../src/gateway";

const scalars = { BigInt: "string", Decimal: "string", Date: "string", JSON: "unknown" };

async function generate(gateway: Gateway, role: Role): Promise<void> {
  const body = JSON.stringify({ query: getIntrospectionQuery() });
  const response = await fetch(gateway.url, { method: "POST", headers: headersFor(gateway, role), body });
  const { data } = (await response.json()) as { data: IntrospectionQuery };
  const schema = printSchema(buildClientSchema(data));
  writeFileSync(`generated/${role}.graphql`, schema);

  const filename = `generated/${role}.ts`;
  const types = await codegen({
    filename,
    schema: parse(schema),
    documents: [{ document: parse(readFileSync(`operations/${role}.graphql`, "utf8")) }],
    config: { scalars, useTypeImports: true },
    plugins: [{ operationTypes: {} }, { typedDocuments: {} }],
    pluginMap: { operationTypes, typedDocuments },
  });
  writeFileSync(filename, types);
}

mkdirSync("generated", { recursive: true });
const gateway = await startScratchGateway();
try {
  for (const role of roles) await generate(gateway, role);
} finally {
  await gateway.stop();
}
