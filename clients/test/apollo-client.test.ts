import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { ApolloClient, ApolloLink, HttpLink, InMemoryCache, gql, type TypedDocumentNode } from "@apollo/client";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";
import { addTypenameToDocument, print } from "@apollo/client/utilities";
import { startDemo } from "./demo";

interface Receptor {
  __typename: string;
  name: string;
  location: string | null;
}

const query: TypedDocumentNode<{ pharm_receptor_by_pk: Receptor }, { id: number }> = gql`
  query Receptor($id: Int!) {
    pharm_receptor_by_pk(receptor_id: $id) { name location }
  }
`;
const d1: Receptor = { __typename: "pharm_receptor", name: "D1", location: "5q35" };

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

/** A client with default policies. `sent` records each request's method, and whether it held the text. */
function connect(uri: string, ...links: ApolloLink[]) {
  const sent: string[] = [];
  const recording: typeof fetch = (input, init) => {
    sent.push(`${init?.method} ${`${input} ${init?.body}`.includes("by_pk") ? "text" : "hash"}`);
    return fetch(input, init);
  };
  const client = new ApolloClient({ cache: new InMemoryCache(), link: ApolloLink.from([...links, new HttpLink({ uri, fetch: recording })]) });
  const receptor = async () => (await client.query({ query, variables: { id: 5 }, fetchPolicy: "network-only" })).data?.pharm_receptor_by_pk;
  return { client, receptor, sent };
}

test("Apollo Client keeps its data after a column is dropped", async (t) => {
  const demo = await startDemo(t);
  const { receptor } = connect(demo.url);
  assert.deepEqual(await receptor(), d1);
  demo.dropColumn();
  assert.deepEqual(await receptor(), { ...d1, location: null });
});

test("Apollo Client sends the text of an automatic persisted query once, also across a drop", async (t) => {
  const demo = await startDemo(t);
  const { receptor, sent } = connect(demo.url, new PersistedQueryLink({ sha256, useGETForHashedQueries: true }));
  assert.deepEqual(await receptor(), d1);
  demo.dropColumn();
  assert.deepEqual(await receptor(), { ...d1, location: null });
  assert.deepEqual(sent, ["GET hash", "POST text", "GET hash"]);
});

test("Apollo Client runs the operations of a manifest, and no others", async (t) => {
  const body = print(addTypenameToDocument(query));
  const operations = [{ id: sha256(body), name: "Receptor", type: "query", body }];
  const demo = await startDemo(t, { format: "apollo-persisted-query-manifest", version: 1, operations });
  const { client, receptor, sent } = connect(demo.url, new PersistedQueryLink({ sha256 }));
  assert.deepEqual(await receptor(), d1);
  assert.deepEqual(sent, ["POST hash"]);
  await assert.rejects(client.query({ query: gql`{ pharm_receptor { name } }` }), /only persisted operations/);
});
