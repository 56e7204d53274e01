import assert from "node:assert/strict";
import { test } from "node:test";
import { CriticalityLevel, diff } from "@graphql-inspector/core";
import { ask, introspect, startDemo } from "./demo";

test("graphql-inspector sees a dropped column as a deprecation", async (t) => {
  const demo = await startDemo(t);
  const before = await introspect(demo.url);
  demo.dropColumn();
  await ask(demo.url, `mutation { qisCapture(source: "pharm") { version } }`);
  const changes = await diff(before, await introspect(demo.url));

  const deprecated = changes.filter((change) => change.type === "FIELD_DEPRECATION_ADDED").map((change) => change.path);
  assert.ok(deprecated.some((path) => path?.startsWith("pharm_receptor.location")), deprecated.join());
  const harmful = changes.filter((change) => change.criticality.level === CriticalityLevel.Breaking || change.type === "FIELD_REMOVED");
  assert.deepEqual(harmful.map((change) => change.message), []);
});
