import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { codegen } from "@graphql-codegen/core";
import * as schemaTypes from "@graphql-codegen/typescript";
import * as operationTypes from "@graphql-codegen/typescript-operations";
import { parse, printSchema } from "graphql";
import ts from "typescript";
import { introspect, startDemo } from "./demo";

const document = parse(`
  query Receptors($where: pharm_receptor_bool_exp, $order: [pharm_receptor_order_by!]) {
    pharm_receptor(where: $where, order_by: $order) { name location gene { symbol } }
    pharm_receptor_connection(first: 2) { pageInfo { hasNextPage } }
    receptorsOfNeuron { receptor }
  }
`);

const usage = `
import type { ReceptorsQuery, ReceptorsQueryVariables } from "./operations";
import type { Pharm_Receptor } from "./schema";

export const variables: ReceptorsQueryVariables = { where: { name: { _like: "D%" } }, order: [{ name: "asc" }] };
export const names = (data: ReceptorsQuery): string[] => data.pharm_receptor?.map((row) => row.name) ?? [];
export const id = (row: Pharm_Receptor): number => row.receptor_id;
// @ts-expect-error: the column is nullable.
export const location = (row: Pharm_Receptor): string => row.location;
`;

test("GraphQL Code Generator's types compile", async (t) => {
  const schema = parse(printSchema(await introspect((await startDemo(t)).url)));
  const folder = mkdtempSync(join(tmpdir(), "qis-codegen-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const [filename, plugin] of [["schema.ts", schemaTypes], ["operations.ts", operationTypes]] as const) {
    const types = await codegen({ filename, schema, documents: [{ document }], config: {}, plugins: [{ plugin: {} }], pluginMap: { plugin } });
    writeFileSync(join(folder, filename), types);
  }
  writeFileSync(join(folder, "usage.ts"), usage);

  const program = ts.createProgram([join(folder, "usage.ts")], { strict: true, noEmit: true, types: [], lib: ["lib.es2020.d.ts"] });
  assert.deepEqual(ts.getPreEmitDiagnostics(program).map((found) => ts.flattenDiagnosticMessageText(found.messageText, "\n")), []);
});
