import { useState } from "react";
import { graphql } from "../api/graphql";
import { useChange } from "../api/hooks";
import { Button, SearchBox } from "../ui/controls";
import { Loaded, Problem } from "../ui/states";
import { foundAs, useConceptSearch } from "./concept";

const SaveMapping = graphql(`
  mutation SaveMapping($element: String!, $value: String, $concept: String!) {
    qisSaveMapping(element: $element, value: $value, concept: $concept) { id }
  }
`);

const CreateConcept = graphql(`
  mutation CreateConcept($element: String!, $value: String!, $concept: String!) {
    qisCreateConcept(element: $element, value: $value, parents: [$concept]) { id }
  }
`);

interface ConceptPickerProps {
  element: string;
  value: string | null;
  /** What to look for at first. */
  words: string;
  onClose(): void;
}

/** Finds the concept that a table, column or value stands for, and maps it. */
export function ConceptPicker({ element, value, words, onClose }: ConceptPickerProps) {
  const [search, setSearch] = useState(words);
  const asked = useConceptSearch(search, 6);
  const save = useChange(SaveMapping, "Saved the mapping.", onClose);
  const create = useChange(CreateConcept, "Made a local concept, and mapped the value to it.", onClose);
  const busy = save.isPending || create.isPending || asked.isPlaceholderData;
  return (
    <fieldset className="card" aria-label={`Concept for ${value ?? element}`} onKeyDown={({ key }) => key === "Escape" && onClose()}>
      <div className="row">
        <div className="grow">
          <SearchBox label="Search by name, synonym or id" value={search} onChange={setSearch} autoFocus />
        </div>
        <Button onClick={onClose}>Cancel</Button>
      </div>
      <Problem error={save.error ?? create.error} />
      {search.trim() !== "" && (
        <Loaded asked={asked}>
          {({ qis: { concepts } }) =>
            concepts.length === 0 ? (
              <p className="muted small">No concept has that name.{value !== null && " Find a broader one, and add the value under it."}</p>
            ) : (
              <table aria-label="Concepts found">
                <tbody>
                  {concepts.map((concept) => (
                    <tr key={concept.id}>
                      <th>
                        {concept.label} <span className="muted small">{foundAs(concept)}</span>
                        <p className="muted small brief">{concept.definition}</p>
                      </th>
                      <td className="number nowrap">
                        {value !== null && (
                          <Button
                            kind="quiet"
                            title="Make the value a local concept"
                            disabled={busy}
                            onClick={() => create.mutate({ element, value, concept: concept.id })}
                          >
                            Add under it
                          </Button>
                        )}{" "}
                        <Button disabled={busy} onClick={() => save.mutate({ element, value, concept: concept.id })}>
                          Map
                        </Button>
                      </td>
                    </tr>
                  ))}
                </tbody>
              </table>
            )
          }
        </Loaded>
      )}
    </fieldset>
  );
}
