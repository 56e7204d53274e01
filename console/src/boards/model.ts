import { graphql, type ResultOf } from "../api/graphql";

export const ContentFields = graphql(`
  fragment ContentFields on QisPanelContent {
    name title kind wide split summary checkedAt warnings error
    sheet { columns { name type } rows }
  }
`);

export const BoardFields = graphql(
  `
  fragment BoardFields on QisBoard {
    id title owner revision shared token
    panels { name title kind wide query field from formula filters { column test value } columns x y split summary }
    contents { ...ContentFields }
  }
`,
  [ContentFields],
);

export const SaveBoard = graphql(`
  mutation SaveBoard($id: String, $title: String, $panels: [QisPanelInput!], $revision: Int) {
    qisSaveBoard(id: $id, title: $title, panels: $panels, revision: $revision) { id }
  }
`);

export const DefinitionFields = graphql(`
  fragment DefinitionFields on QisContinualQuery {
    name fullName revision description graphql storedQuery variables trigger timeZone key historyLimit acceptPartial
    notify { when schedule growth countColumn condition }
    end { until runs condition }
    webhook { url pending error }
  }
`);

export type Content = ResultOf<typeof ContentFields>;
export type Board = ResultOf<typeof BoardFields>;
export type Panel = Board["panels"][number];
export type Filter = Panel["filters"][number];
export type Definition = ResultOf<typeof DefinitionFields>;

/** A name that GraphQL and SQL take, made from a title, and none of those taken. */
export function nameFrom(title: string, taken: readonly string[]): string {
  const words = title
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .match(/[A-Za-z0-9]+/g) ?? ["panel"];
  const base = words.join("_").toLowerCase().slice(0, 60).replace(/^\d/, "_$&");
  let name = base;
  for (let n = 2; taken.some((other) => other.toLowerCase() === name); n++) name = `${base}_${n}`;
  return name;
}
