import { Link } from "wouter";
import { graphql, type ResultOf } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { elementAddress } from "../catalog/dependents";
import { useSession } from "../shell/session";
import { useSettled } from "../ui/hooks";
import { address } from "../ui/page";

export const MappingFields = graphql(`fragment MappingFields on QisMapping { id element value origin status concept { id label } }`);

export type Mapping = ResultOf<typeof MappingFields>;

export interface Concept {
  id: string;
  label: string;
}

export function conceptAddress(id: string, search?: string): string {
  return address("/concepts", { concept: id, search });
}

export function ConceptLink({ concept }: { concept: Concept }) {
  return (
    <Link href={conceptAddress(concept.id)} title={concept.id}>
      {concept.label || concept.id}
    </Link>
  );
}

/** A table or column, as a link for those who may see the sources. */
export function ElementLink({ element }: { element: string }) {
  if (!useSession().can("deltas")) return element;
  return <Link href={elementAddress(element)}>{element}</Link>;
}

const Search = graphql(`
  query SearchConcepts($search: String!, $limit: Int!) { qis { concepts(search: $search, limit: $limit) { id label matched definition } } }
`);

export function useConceptSearch(typed: string, limit: number) {
  const search = useSettled(typed.trim(), 150);
  return useAsk(Search, { search, limit }, { enabled: search !== "", keepLast: true });
}

/** A concept's id, and the synonym by which it was found. */
export function foundAs({ id, label, matched }: Concept & { matched: string | null }): string {
  return matched && matched !== label && matched !== id ? `${id} · also “${matched}”` : id;
}
