import { Hono } from "hono";
import { csrf } from "hono/csrf";
import { checkOut, type Form } from "./checkout";
import { connect } from "./client";
import type { Gateway } from "./gateway";
import { checkoutPage } from "./pages/checkout";
import { dashboardPage } from "./pages/dashboard";
import { itemPage } from "./pages/item";
import { receiptPage } from "./pages/receipt";
import { searchPage } from "./pages/search";

export function createApp(gateway: Gateway): Hono {
  // Each request has a cache of its own, so no page shows stale stock or another role's rows.
  const customer = () => connect(gateway, "customer");
  const staff = () => connect(gateway, "staff");

  const app = new Hono();
  app.use(csrf());

  app.get("/", (c) => c.html(searchPage(customer(), c.req.query("q") ?? "", c.req.query("after"))));
  app.get("/dashboard", (c) => c.html(dashboardPage(staff())));

  app.get("/items/:id{[0-9]{1,9}}", async (c) => {
    const page = await itemPage(customer(), Number(c.req.param("id")));
    return page ? c.html(page) : c.notFound();
  });

  app.get("/rentals/:id{[0-9]{1,9}}", async (c) => {
    const page = await receiptPage(customer(), Number(c.req.param("id")));
    return page ? c.html(page) : c.notFound();
  });

  app.get("/checkout", (c) => c.html(checkoutPage(customer(), c.req.query())));
  app.post("/checkout", async (c) => {
    const client = customer();
    const form: Form = Object.fromEntries(new URLSearchParams(await c.req.text()));
    const outcome = await checkOut(client, form);
    if ("rentalId" in outcome) return c.redirect(`/rentals/${outcome.rentalId}`, 303);
    return c.html(checkoutPage(client, form, outcome), 422);
  });

  return app;
}
