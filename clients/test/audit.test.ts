import assert from "node:assert/strict";
import { test } from "node:test";
import { auditServer } from "graphql-http";
import { startDemo } from "./demo";

test("graphql-http's audit passes whole", async (t) => {
  const { url } = await startDemo(t);
  const results = await auditServer({ url });
  assert.deepEqual(results.flatMap((result) => (result.status === "ok" ? [] : [`${result.name}: ${result.reason}`])), []);
  assert.equal(results.length, 61);
});
