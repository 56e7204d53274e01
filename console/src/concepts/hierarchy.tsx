import { useState } from "react";
import { graphql, type ResultOf } from "../api/graphql";
import { useAsk, useAskEach } from "../api/hooks";
import { useAddress } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { Tree, type TreeNode } from "../ui/tree";
import { conceptAddress } from "./concept";

const Branch = graphql(`fragment Branch on QisConcept { id label children { id } }`);
const Roots = graphql(`query RootConcepts { qis { rootConcepts { ...Branch } } }`, [Branch]);
const Children = graphql(`query ConceptChildren($id: String!) { qis { concept(id: $id) { children { ...Branch } } } }`, [Branch]);
const Above = graphql(
  `query ConceptsAbove($id: String!) { qis { concept(id: $id) { id parents { id } ancestors { id parents { id } } } } }`,
);

/** The ids on one way from a root down to a concept. There may be many. */
function lineageOf(concept: ResultOf<typeof Above>["qis"]["concept"] | undefined): string[] {
  if (!concept) return [];
  const parents = new Map([concept, ...concept.ancestors].map(({ id, parents }) => [id, parents[0]?.id]));
  const lineage: string[] = [];
  for (let id: string | undefined = concept.id; id && !lineage.includes(id); id = parents.get(id)) lineage.unshift(id);
  return lineage;
}

/** The vocabularies as a tree that is read as it is opened, and that opens down to the chosen concept. */
export function Hierarchy({ chosen }: { chosen?: string }) {
  const { navigate } = useAddress();
  const roots = useAsk(Roots, {});
  const above = useAsk(Above, { id: chosen ?? "" }, { enabled: !!chosen, keepLast: true });
  const lineage = lineageOf(above.data?.data.qis.concept);
  const [opened, setOpened] = useState<string[]>([]);
  const wanted = [...new Set([...lineage, ...opened])];
  const branches = useAskEach(
    Children,
    wanted.map((id) => ({ id })),
  );

  const nodeOf = ({ id, label, children }: ResultOf<typeof Branch>, path: string[]): TreeNode => {
    const here = [...path, id];
    const below = (): TreeNode[] => {
      const asked = branches[wanted.indexOf(id)];
      const found = asked?.data?.data.qis.concept?.children.filter((child) => !here.includes(child.id));
      return found?.map((child) => nodeOf(child, here)) ?? [{ id: `${here} …`, name: asked?.error?.message ?? "Loading…" }];
    };
    return {
      id: String(here),
      name: label || id,
      detail: children.length > 0 ? String(children.length) : undefined,
      selected: id === chosen,
      open: here.every((step, i) => lineage[i] === step),
      children: children.length > 0 ? below : undefined,
      onOpen: () => setOpened([...opened, ...here]),
      activate: () => navigate(conceptAddress(id)),
    };
  };
  return (
    <Loaded asked={roots}>
      {({ qis }) =>
        qis.rootConcepts.length > 0 ? (
          <Tree label="Concepts" nodes={qis.rootConcepts.map((root) => nodeOf(root, []))} />
        ) : (
          <Empty title="No vocabulary is loaded" />
        )
      }
    </Loaded>
  );
}
