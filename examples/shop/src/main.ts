import { serve } from "@hono/node-server";
import { createApp } from "./app";
import { startGateway } from "./gateway";

const gateway = await startGateway(".");
process.once("exit", () => void gateway.stop());
process.once("SIGTERM", () => process.exit());

// The pages have no login, so they are for this machine alone.
const address = { hostname: "127.0.0.1", port: Number(process.env.PORT ?? 3000) };
serve({ ...address, fetch: createApp(gateway).fetch }, ({ port }) => console.log(`The shop is at http://127.0.0.1:${port}`));
