import assert from "node:assert/strict";
import { createServer, type RequestListener } from "node:http";
import { createRequire } from "node:module";
import { test, type TestContext } from "node:test";
import { listen, startQis } from "./services";

/** The part of json-server that is used here. It comes with no types. */
interface JsonServer {
  create(): RequestListener & { use(router: unknown): void };
  router(database: object): unknown;
}

const jsonServer = createRequire(import.meta.url)("json-server") as JsonServer;

const posts = Array.from({ length: 45 }, (_, i) => ({ id: i + 1, title: `Post ${i + 1}`, author: { name: i % 2 ? "Ann" : "Bo" }, tags: [`t${i % 3}`] }));
const comments = Array.from({ length: 120 }, (_, i) => ({ id: i + 1, postId: (i % 40) + 1, stars: i % 5 }));

async function startJsonServer(t: TestContext): Promise<{ origin: string; asked: string[] }> {
  const app = jsonServer.create();
  app.use(jsonServer.router(structuredClone({ posts, comments })));
  const asked: string[] = [];
  const server = createServer((request, response) => {
    asked.push(request.url ?? "");
    app(request, response);
  });
  return { origin: new URL(await listen(t, server)).origin, asked };
}

const pagings = {
  "a Link header": { path: "/posts?_page=1&_limit=10" },
  "page numbers": { path: "/posts", paging: { page: "_page", first: 1, size: "_limit", per_page: 10 } },
  offsets: { path: "/posts", paging: { offset: "_start", first: 0, size: "_limit", per_page: 10 } },
};

test("json-server gives every row in each style of paging", async (t) => {
  const { origin, asked } = await startJsonServer(t);
  const sources = Object.fromEntries(Object.values(pagings).map((posts, i) => [`s${i}`, { url: `rest+${origin}`, endpoints: { posts } }]));
  const qis = await startQis(t, { sources });
  for (const [i, style] of Object.keys(pagings).entries()) {
    const all = await qis.post(`{ rows: s${i}_posts { id title author_name tags { value } } }`);
    const rows = posts.map(({ id, title, author, tags }) => ({ id, title, author_name: author.name, tags: tags.map((value) => ({ value })) }));
    assert.deepEqual(all, { data: { rows } }, style);
    asked.length = 0;
    assert.deepEqual(await qis.post(`{ rows: s${i}_posts(limit: 1, offset: 12) { id } }`), { data: { rows: [{ id: 13 }] } }, style);
    assert.equal(new Set(asked).size, 2, style); // the first page is asked for again, to see that no row has moved
  }
});

test("json-server is asked only for the keys of a join, and its changes are repaired", async (t) => {
  const { origin, asked } = await startJsonServer(t);
  const qis = await startQis(t, {
    sources: {
      blog: {
        url: `rest+${origin}`,
        endpoints: {
          posts: { path: "/posts", key: "id", by_key: "/posts/{id}" },
          comments: { path: "/comments", key: "id", filters: { postId: { list: "repeat" } } },
        },
      },
    },
    links: [{ from: "blog.comments.postId", to: "blog.posts.id", name: "post", reverse: "comments" }],
  });
  asked.length = 0;
  const request = `{ rows: blog_posts(where: {id: {_in: [2, 44, 99]}}) { title comments { id } } }`;
  const rows = [
    { title: "Post 2", comments: [{ id: 2 }, { id: 42 }, { id: 82 }] },
    { title: "Post 44", comments: [] },
  ];
  assert.deepEqual(await qis.post(request), { data: { rows } });
  assert.deepEqual(asked.sort(), ["/comments?postId=2&postId=44", "/posts/2", "/posts/44", "/posts/99"]);

  for (const { id, title } of posts) {
    await fetch(`${origin}/posts/${id}`, { method: "PUT", headers: { "content-type": "application/json" }, body: JSON.stringify({ headline: title }) });
  }
  const repaired = await qis.post(request);
  assert.deepEqual(repaired.data, { rows: rows.map((row) => ({ ...row, title: null })) });
  assert.deepEqual(
    repaired.extensions?.notices?.map((notice) => notice.code),
    ["ELEMENT_REMOVED"],
  );
});
