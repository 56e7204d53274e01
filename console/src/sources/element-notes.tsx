import { request } from "../api/client";
import { graphql } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { type Column, elementOf, type Table } from "../catalog/catalog";
import { NoteFields, Notes } from "../catalog/notes";
import { Loaded } from "../ui/states";

const NotesQuery = graphql(
  `
  query Notes($source: String!, $table: String!, $ofTable: Boolean!) {
    qis {
      source(name: $source) {
        annotations { ...NoteFields }
        table(name: $table) @include(if: $ofTable) { annotations { ...NoteFields } columns { name annotations { ...NoteFields } } }
      }
    }
  }
`,
  [NoteFields],
);

const Annotate = graphql(`
  mutation Annotate($source: String!, $element: String, $value: String, $note: QisNoteInput!) {
    qisAnnotate(source: $source, element: $element, value: $value, note: $note) { version }
  }
`);

const EditNote = graphql(`
  mutation EditNote($source: String!, $element: String, $noteId: String!, $revision: String!, $value: String, $note: QisNoteInput!) {
    qisEditAnnotation(source: $source, element: $element, noteId: $noteId, revision: $revision, value: $value, note: $note) { version }
  }
`);

const RemoveNote = graphql(`
  mutation RemoveNote($source: String!, $element: String, $noteId: String!, $revision: String!) {
    qisRemoveAnnotation(source: $source, element: $element, noteId: $noteId, revision: $revision) { version }
  }
`);

export function ElementNotes({ source, table, column }: { source: string; table?: Table; column?: Column }) {
  const asked = useAsk(NotesQuery, { source, table: table?.name ?? "", ofTable: !!table });
  const element = table && elementOf(table, column);
  return (
    <Loaded asked={asked}>
      {({ qis }) => {
        const holder = column
          ? qis.source?.table?.columns.find(({ name }) => name === column.name)
          : table
            ? qis.source?.table
            : qis.source;
        return (
          <Notes
            notes={holder?.annotations ?? []}
            ofValues={!!column && !table?.typeKind}
            add={(note, value) => request(Annotate, { source, element, value, note })}
            edit={(old, note, value) => request(EditNote, { source, element, ...old, value, note })}
            remove={(old) => request(RemoveNote, { source, element, ...old })}
          />
        );
      }}
    </Loaded>
  );
}
