// PostGraphile as its documentation advises for production, on a free loopback port.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { postgraphile } from "postgraphile";
import { makePgService } from "postgraphile/adaptors/pg";
import { grafserv } from "postgraphile/grafserv/node";
import { PostGraphileAmberPreset } from "postgraphile/presets/amber";
import { addPgTableCondition } from "postgraphile/utils";

// keyAbove lets a request page by key, for which PostGraphile has no filter of its own.
function keyAbove(tableName: string) {
  return addPgTableCondition({ schemaName: "public", tableName }, "keyAbove", ({ sql, graphql, dataplanPg }) => ({
    type: graphql.GraphQLInt,
    apply(condition, value) {
      const key = sql.identifier(`${tableName}_id`);
      condition.where(sql`${condition.alias}.${key} > ${dataplanPg.sqlValueWithCodec(value, dataplanPg.TYPES.int)}`);
    },
  }));
}

const graphile = postgraphile({
  extends: [PostGraphileAmberPreset],
  plugins: [keyAbove("album"), keyAbove("artist")],
  pgServices: [
    makePgService({
      connectionString: process.argv[2],
      schemas: ["public"],
      pubsub: false,
      // As many connections as the other contenders have, kept open between its turns.
      poolConfig: { max: 16, idleTimeoutMillis: 0 },
    }),
  ],
  // Plain lists cost it less than connections, and have the shape of the other contenders' answers.
  schema: { defaultBehavior: "+list -connection" },
  grafserv: { graphiql: false, watch: false, websockets: false },
});

const server = createServer();
await graphile.createServ(grafserv).addTo(server);
await graphile.getSchema();
server.listen(0, "127.0.0.1", () => {
  const { port } = server.address() as AddressInfo;
  console.log(`http://127.0.0.1:${port}/graphql`);
});
