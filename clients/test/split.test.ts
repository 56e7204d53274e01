import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { composeServices } from "@apollo/composition";
import { buildSchema, graphql, lexicographicSortSchema, parse, printSchema, printType, validateSchema, type GraphQLObjectType } from "graphql";
import { introspect } from "./demo";
import { Dice, entitiesOf, randomGraph, randomOperation, subgraphSchema, subgraphSDL, wholeSchema, type Field, type Graph } from "./random-graph";
import { startQis, startService, type Answer, type Qis, type Service } from "./services";

const seeds = Number(process.env.QIS_SEEDS ?? 12);

async function startSubgraphs(t: TestContext, graph: Graph): Promise<Service[]> {
  return Promise.all(Array.from({ length: graph.subgraphs }, (_, i) => startService(t, subgraphSchema(graph, i))));
}

function sourcesOf(services: Service[]): object {
  return { sources: Object.fromEntries(services.map(({ url }, i) => [`s${i}`, { url: `graphql+${url}` }])) };
}

async function expected(graph: Graph, operation: ReturnType<typeof randomOperation>): Promise<Answer> {
  const result = await graphql({ schema: wholeSchema(graph), source: operation.query, variableValues: operation.variables });
  assert.notEqual(result.data, undefined, `${operation.query}: ${result.errors?.[0]?.message}`);
  return JSON.parse(JSON.stringify(result)) as Answer;
}

function pathsOf(answer: Answer): string[] {
  return (answer.errors ?? []).map(({ path }) => String(path)).sort();
}

async function expectSchemaOf(qis: Qis, oracle: string): Promise<void> {
  const ours = lexicographicSortSchema(await introspect(qis.url));
  assert.deepEqual(validateSchema(ours), []);
  for (const type of Object.values(lexicographicSortSchema(buildSchema(oracle)).getTypeMap())) {
    if (type.name !== "Query") {
      assert.equal(printType(ours.getType(type.name)!), printType(type));
      continue;
    }
    for (const field of Object.values((type as GraphQLObjectType).getFields())) {
      assert.equal(String(ours.getQueryType()?.getFields()[field.name]?.type), String(field.type));
    }
  }
}

for (let seed = 1; seed <= seeds; seed++) {
  test(`a schema in subgraphs answers as it does whole, with seed ${seed}`, async (t) => {
    const dice = new Dice(seed * 7919);
    const graph = randomGraph(dice);
    const services = await startSubgraphs(t, graph);
    const composed = composeServices(services.map(({ url }, i) => ({ name: `s${i}`, url, typeDefs: parse(subgraphSDL(graph, i)) })));
    assert.equal(composed.errors, undefined);
    const fromAddresses = await startQis(t, sourcesOf(services));
    const fromFile = await startQis(t, { sources: { all: { url: "all.graphql" } } }, { "all.graphql": composed.supergraphSdl! });
    const mayBubble = graph.types.some(({ fields }) => fields.some(({ fails, form }) => fails && form.endsWith("!")));
    for (const qis of [fromAddresses, fromFile]) {
      await expectSchemaOf(qis, printSchema(composed.schema!.toAPISchema().toGraphQLJSSchema()));
      for (let i = 0; i < 15; i++) {
        const operation = randomOperation(dice, graph);
        const [got, want] = [await qis.post(operation.query, operation.variables), await expected(graph, operation)];
        assert.equal(JSON.stringify(got.data), JSON.stringify(want.data), `${operation.query}\n${JSON.stringify(got.errors)}`);
        assert.equal(got.extensions, undefined);
        // Once a null spreads, it is up to each server which of the errors within it are still reported.
        if (mayBubble) assert.ok(got.errors || !want.errors, operation.query);
        else assert.deepEqual(pathsOf(got), pathsOf(want), operation.query);
      }
    }
  });
}

/** Changes the subgraphs of a graph, without telling qis. */
function change(dice: Dice, graph: Graph, services: Service[], dropped: Field[]): string {
  const type = dice.pick(entitiesOf(graph));
  const field = dice.pick(type.fields);
  const isInput = type.fields.some(({ requires }) => requires === field.name);
  const kind = dice.pick(["drop", "drop", "move", "retype", "drop the argument", "share without saying so", "stop", "start"]);
  const other = dice.below(graph.subgraphs);
  if (kind === "drop" && type.fields.length > 1) dropped.push(...type.fields.splice(type.fields.indexOf(field), 1));
  if (kind === "move" && !field.requires && !isInput) field.owners = [other];
  if (kind === "retype" && field.of === "Int" && !isInput) field.asText = true;
  if (kind === "drop the argument") field.takesArgument = false;
  if (kind === "stop") services[other]!.down = true;
  if (kind === "start") services.forEach((service) => (service.down = false));
  services.forEach((service, i) => (service.schema = subgraphSchema(graph, i, dropped)));
  if (kind === "share without saying so" && !field.requires && !isInput) {
    const copy = structuredClone(graph);
    entitiesOf(copy)[entitiesOf(graph).indexOf(type)]!.fields[type.fields.indexOf(field)]!.owners = [other];
    services[other]!.schema = subgraphSchema(copy, other, dropped);
  }
  return `${kind} ${type.name}.${field.name} ${other}`;
}

/** Checks that each value is the right one, or a null that the answer accounts for. */
function expectRightOrDeclared(got: unknown, want: unknown, path: (string | number)[], answer: Answer, story: string): void {
  const at = `at ${String(path)} after ${story}\n${JSON.stringify(answer).slice(0, 2000)}`;
  if (got === null && want !== null) {
    const failed = answer.errors?.some((error) => path.every((part, i) => error.path?.[i] === part));
    assert.ok(failed || answer.extensions?.notices?.length, `an undeclared null ${at}`);
  } else if (want === null) {
    // What a failed field made null may come back once that field has gone.
    assert.ok(got === null || answer.extensions?.notices?.length || answer.errors, at);
  } else if (typeof want !== "object") {
    assert.equal(got, want, at);
  } else {
    assert.deepEqual(Object.keys(got as object), Object.keys(want), at);
    for (const [key, value] of Object.entries(want)) {
      expectRightOrDeclared((got as Record<string, unknown>)[key], value, [...path, Array.isArray(want) ? Number(key) : key], answer, story);
    }
  }
}

for (let seed = 1; seed <= seeds; seed++) {
  test(`old operations are right, declared or refused while subgraphs change, with seed ${seed}`, async (t) => {
    const dice = new Dice(seed * 104729);
    const graph = randomGraph(dice);
    const operations = Array.from({ length: 5 }, () => randomOperation(dice, graph));
    const wanted = await Promise.all(operations.map((operation) => expected(graph, operation)));
    const services = await startSubgraphs(t, graph);
    const qis = await startQis(t, sourcesOf(services));
    const dropped: Field[] = [];
    const story: string[] = [];
    for (let step = 0; step < 8; step++) {
      story.push(change(dice, graph, services, dropped));
      if (dice.oneIn(2)) await qis.post(`mutation { qisCapture(source: "s${dice.below(graph.subgraphs)}") { version } }`);
      for (const [i, { query, variables }] of operations.entries()) {
        const answer = await qis.post(query, variables);
        for (const { extensions, message } of answer.errors ?? []) {
          const codes = ["EXPECTED", "SOURCE_UNAVAILABLE", "QUERY_OBSOLETE", "SERVICE_ERROR", "DATA_ERROR"];
          assert.ok(codes.includes(extensions?.code ?? ""), `${extensions?.code}: ${message} after ${story.join(", ")}\n${query}`);
        }
        if (answer.data === undefined) assert.ok(answer.errors);
        else expectRightOrDeclared(answer.data, wanted[i]!.data, [], answer, `${story.join(", ")}\n${query}`);
      }
    }
    assert.deepEqual(validateSchema(await introspect(qis.url)), []);
  });
}
