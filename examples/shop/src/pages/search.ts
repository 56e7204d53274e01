import type { ApolloClient } from "@apollo/client";
import { html } from "hono/html";
import { SearchDocument, type SearchQueryVariables } from "../../generated/customer";
import { read } from "../client";
import { money, page, table } from "./layout";

/** Each word must be in the name, the description or a tag. */
function matching(text: string): SearchQueryVariables["where"] {
  const words = text.match(/\S+/g) ?? [];
  return {
    _and: words.map((word) => {
      const contains = { _ilike: `%${word.replace(/[\\%_]/g, "\\$&")}%` };
      return { _or: [{ name: contains }, { description: contains }, { tags: { name: contains } }] };
    }),
  };
}

export async function searchPage(client: ApolloClient, text: string, after?: string) {
  const { items } = await read(client, SearchDocument, { where: matching(text), after });
  const rows = items?.nodes.map((item) => [html`<a href="/items/${item.id}">${item.name}</a>`, money(item.daily_cents), item.stock]);
  const next = new URLSearchParams({ q: text, after: items?.pageInfo.endCursor ?? "" });
  return page(
    "Camping gear to rent",
    html`<form><input type="search" name="q" value="${text}" aria-label="Words" /> <button>Search</button></form>
      <p>${items?.totalCount} found</p>
      ${table(["Item", "A day", "In stock"], rows)}
      ${items?.pageInfo.hasNextPage && html`<a href="/?${next}">More</a>`}`,
  );
}
