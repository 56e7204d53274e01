import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { createClient as createEventClient } from "graphql-sse";
import { createClient as createSocketClient } from "graphql-ws";
import { WebSocket } from "ws";
import { ask, startDemo } from "./demo";

interface Answer {
  data?: unknown;
  errors?: readonly unknown[];
  extensions?: unknown;
}

interface Client {
  iterate(request: { query: string }): AsyncIterableIterator<Answer>;
  dispose(): unknown;
}

const transports: Record<string, (url: string) => Client> = {
  "graphql-ws": (url) => createSocketClient({ url: url.replace(/^http/, "ws"), webSocketImpl: WebSocket, retryAttempts: 0 }),
  "graphql-sse": (url) => createEventClient({ url, retryAttempts: 0 }),
};

/** Gives a function that waits for each answer in turn, and gives undefined at the end. */
function follow(t: TestContext, client: Client, query: string): () => Promise<Answer | undefined> {
  const answers = client.iterate({ query });
  t.after(() => client.dispose());
  return async () => (await answers.next()).value;
}

for (const [name, connect] of Object.entries(transports)) {
  test(`${name} follows a live query through a change of rows and of schema`, async (t) => {
    const demo = await startDemo(t);
    const next = follow(t, connect(demo.url), "subscription { receptor: pharm_receptor_by_pk(receptor_id: 1) { name location } }");
    assert.deepEqual(await next(), { data: { receptor: { name: "M1", location: "11q12-q13" } } });

    demo.alter("pharm", "UPDATE receptor SET name = 'M-one' WHERE receptor_id = 1");
    assert.deepEqual(await next(), { data: { receptor: { name: "M-one", location: "11q12-q13" } } });

    demo.dropColumn();
    const repaired = await next();
    assert.deepEqual(repaired?.data, { receptor: { name: "M-one", location: null } });
    assert.match(JSON.stringify(repaired?.extensions), /ELEMENT_REMOVED/);
  });

  test(`${name} gets the demo's frog count at once, and again at 100 more records`, async (t) => {
    const demo = await startDemo(t);
    const next = follow(t, connect(demo.url), `subscription { frogs: qisContinualQuery(name: "frogCount") { latestRun { rowCount } } }`);
    assert.deepEqual(await next(), { data: { frogs: { latestRun: { rowCount: 40 } } } });

    demo.alter("survey", "INSERT INTO frog (species) SELECT a.species FROM frog a, frog b LIMIT 100");
    await ask(demo.url, `mutation { qisRunContinualQuery(name: "frogCount") { name } }`);
    assert.deepEqual(await next(), { data: { frogs: { latestRun: { rowCount: 140 } } } });
  });

  test(`${name} follows a background query to its end`, async (t) => {
    const demo = await startDemo(t);
    const start = `mutation { job: qisRunInBackground(graphql: "{ survey_frog_aggregate { aggregate { count } } }") { name } }`;
    const { job } = await ask<{ job: { name: string } }>(demo.url, start);
    const next = follow(t, connect(demo.url), `subscription { job: qisProgress(name: "${job.name}") { state latest } }`);
    let last: Answer | undefined;
    for (let answer = await next(); answer; answer = await next()) last = answer;
    assert.deepEqual(last, { data: { job: { state: "ENDED", latest: { survey_frog_aggregate: { aggregate: { count: 40 } } } } } });
  });
}
