import { html } from "hono/html";

/** Markup from the `html` tag, which escapes every value put into it. */
export type Html = ReturnType<typeof html>;

const euros = new Intl.NumberFormat("en", { style: "currency", currency: "EUR" });

export function money(cents: number | null): string {
  return cents === null ? "unknown" : euros.format(cents / 100);
}

export function table(headings: string[], rows: unknown[][] = []): Html {
  return html`<table>
    <tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr>
    ${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}
  </table>`;
}

export function page(title: string, body: Html): Html {
  return html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width" />
      <title>${title}</title>
      <style>
        body { font: 1rem/1.5 system-ui; max-width: 40rem; margin: 2rem auto; padding: 0 1rem; }
        nav { display: flex; gap: 1.5rem; }
        table { width: 100%; border-collapse: collapse; margin: 1rem 0; }
        th, td { text-align: left; padding: 0.4rem 1rem 0.4rem 0; border-bottom: 1px solid #ddd; }
        label { display: inline-block; width: 6rem; }
        input, button { font: inherit; }
        input[type="number"] { width: 4rem; }
        [aria-invalid="true"] { border: 2px solid firebrick; }
        [role="alert"] { color: firebrick; }
      </style>
      <nav><a href="/">Gear</a> <a href="/checkout">Checkout</a> <a href="/dashboard">Dashboard</a></nav>
      <h1>${title}</h1>
      ${body}
    </html>`;
}
