import { explorerPlugin } from "@graphiql/plugin-explorer";
import { createGraphiQLFetcher } from "@graphiql/toolkit";
import { GraphiQL, HISTORY_PLUGIN } from "graphiql";
import { createClient } from "graphql-ws";
import { createRoot } from "react-dom/client";
import { authorization } from "../api/credential";
import { fetchExamples, storageFor, tabOf } from "./examples";
import "graphiql/style.css";
import "@graphiql/plugin-explorer/style.css";

Object.assign(globalThis, {
  MonacoEnvironment: {
    getWorker: (_id: string, language: string) =>
      new Worker(`assets/${["json", "graphql"].includes(language) ? language : "editor"}.worker.js`),
  },
});

const endpoint = new URL("graphql", location.href).href;
const fetcher = createGraphiQLFetcher({
  url: endpoint,
  headers: { "apollographql-client-name": "GraphiQL", ...authorization() },
  wsClient: createClient({ url: endpoint.replace(/^http/, "ws"), connectionParams: () => authorization() }),
  enableIncrementalDelivery: false,
});
const explorer = explorerPlugin();

void fetchExamples().then((examples) =>
  createRoot(document.getElementById("root") as HTMLElement).render(
    <GraphiQL
      fetcher={fetcher}
      plugins={[explorer, HISTORY_PLUGIN]}
      visiblePlugin={explorer}
      defaultTabs={examples.length > 0 ? examples.map(tabOf) : undefined}
      defaultQuery=""
      storage={storageFor(examples)}
      inputValueDeprecation
    >
      <GraphiQL.Logo>qis</GraphiQL.Logo>
    </GraphiQL>,
  ),
);
