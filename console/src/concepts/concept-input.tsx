import { useId, useState } from "react";
import { graphql } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { useConceptSearch } from "./concept";

const Label = graphql(`query ConceptLabel($id: String!) { qis { concept(id: $id) { label } } }`);

/** A concept's id, chosen by its name. It is null while the text is not yet one. */
export function ConceptInput({ value, onChange }: { value: string | null; onChange(id: string | null): void }) {
  const list = useId();
  const [words, setWords] = useState("");
  const found = useConceptSearch(words, 15).data?.data.qis.concepts ?? [];
  const label = useAsk(Label, { id: value ?? "" }, { enabled: value !== null }).data?.data.qis.concept?.label;
  const read = (text: string) => {
    setWords(text);
    onChange(/\((\S+:\S+)\)$/.exec(text)?.[1] ?? null);
  };
  return (
    <>
      <input
        aria-label="Concept"
        aria-invalid={value === null}
        list={list}
        autoComplete="off"
        placeholder="Search concepts"
        value={value === null ? words : `${label ?? ""} (${value})`.trim()}
        onChange={(event) => read(event.target.value)}
      />
      <datalist id={list}>
        {found.map((concept) => (
          <option key={concept.id} value={`${concept.label} (${concept.id})`} label={concept.matched ?? undefined} />
        ))}
      </datalist>
    </>
  );
}
