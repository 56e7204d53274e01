import { explorerPlugin } from "@graphiql/plugin-explorer";
import { GraphiQL, HISTORY_PLUGIN } from "graphiql";
import { createRoot } from "react-dom/client";
import { followLogin } from "../api/credential";
import { fetchExamples, tabOf } from "./examples";
import { fetcher } from "./fetcher";
import { openStorage, renewExamples } from "./storage";
import "graphiql/style.css";
import "@graphiql/plugin-explorer/style.css";
import "./narrow.css";

Object.assign(globalThis, {
  MonacoEnvironment: {
    getWorker: (_id: string, language: string) =>
      new Worker(`assets/${["json", "graphql"].includes(language) ? language : "editor"}.worker.js`),
  },
});

const explorer = explorerPlugin();

async function start(): Promise<void> {
  const [examples, storage] = await Promise.all([fetchExamples(), openStorage()]);
  const tabs = examples.map(tabOf);
  renewExamples(
    storage,
    tabs.map(({ query }) => query),
  );
  createRoot(document.getElementById("root") as HTMLElement).render(
    <GraphiQL
      fetcher={fetcher}
      plugins={[explorer, HISTORY_PLUGIN]}
      visiblePlugin={innerWidth < 700 ? undefined : explorer}
      defaultTabs={tabs.length > 0 ? tabs : undefined}
      defaultQuery=""
      storage={storage}
      inputValueDeprecation
    >
      <GraphiQL.Logo>qis</GraphiQL.Logo>
    </GraphiQL>,
  );
}

followLogin();
void start();
