import { useMutation } from "@tanstack/react-query";
import { Pencil, Plus, Trash2 } from "lucide-react";
import { useRef, useState } from "react";
import { graphql, type ResultOf } from "../api/graphql";
import { refresh } from "../api/hooks";
import { Button, Field, IconButton } from "../ui/controls";
import { submitted } from "../ui/dialog";
import { EditDialog, useRevision } from "../ui/edit-dialog";
import { Section } from "../ui/page";
import { Problem } from "../ui/states";
import { Time } from "../ui/time";

export const NoteFields = graphql(`fragment NoteFields on QisAnnotation { id revision value caption text links author at }`);

type Note = ResultOf<typeof NoteFields>;
type NoteInput = ReturnType<typeof graphql.scalar<"QisNoteInput">>;

interface NoteRef {
  noteId: string;
  revision: string;
}

interface NotesProps {
  notes: Note[];
  /** Whether a note may be about one value. */
  ofValues?: boolean;
  add(note: NoteInput, value: string | null): Promise<unknown>;
  edit(old: NoteRef, note: NoteInput, value: string | null): Promise<unknown>;
  remove(old: NoteRef): Promise<unknown>;
}

/** The notes on an element or a delta, edited in place. */
export function Notes({ notes, ofValues, add, edit, remove }: NotesProps) {
  const [editing, setEditing] = useState<Note | "new">();
  const [doomed, setDoomed] = useState<Note>();
  const addButton = useRef<HTMLButtonElement>(null);
  const stopEditing = () => {
    setEditing(undefined);
    addButton.current?.focus();
  };
  const edited = editing === "new" ? undefined : editing;
  // A note that someone removes while it is edited keeps its form, and can be saved as a new one.
  const current = notes.find(({ id }) => id === edited?.id);
  const form = (
    <NoteForm
      key={`form ${edited?.id}`}
      note={edited}
      current={current}
      ofValues={ofValues}
      save={(note, value, revision) => (edited && revision ? edit({ noteId: edited.id, revision }, note, value) : add(note, value))}
      onClose={stopEditing}
    />
  );
  const shown = notes.map((note) =>
    note === current ? (
      form
    ) : (
      <article key={note.id} className="note">
        <NoteText note={note} />
        <IconButton icon={Pencil} label="Edit note" onClick={() => setEditing(note)} />
        <IconButton icon={Trash2} label="Remove note" onClick={() => setDoomed(note)} />
      </article>
    ),
  );
  return (
    <Section
      title="Notes"
      actions={
        <Button ref={addButton} kind="quiet" icon={Plus} onClick={() => setEditing("new")}>
          Add note
        </Button>
      }
    >
      {notes.length === 0 && !editing && <p className="muted small">None yet.</p>}
      {editing && !current ? [...shown, form] : shown}
      {doomed && (
        <RemoveDialog note={notes.find(({ id }) => id === doomed.id) ?? doomed} remove={remove} onClose={() => setDoomed(undefined)} />
      )}
    </Section>
  );
}

/** Runs a change, and closes its form once the notes show it. */
function useNoteChange(onClose: () => void) {
  return useMutation({ mutationFn: (work: () => Promise<unknown>) => work().then(refresh), onSuccess: onClose });
}

function RemoveDialog({ note, remove, onClose }: { note: Note; remove: NotesProps["remove"]; onClose(): void }) {
  const change = useNoteChange(onClose);
  return (
    <EditDialog
      title="Remove this note?"
      action="Remove"
      danger
      revision={note.revision}
      change={change}
      onSubmit={(_, revision) => change.mutate(() => remove({ noteId: note.id, revision }))}
      onClose={onClose}
    >
      <NoteText note={note} />
    </EditDialog>
  );
}

function hrefOf(link: string): string | undefined {
  if (/^doi:/i.test(link)) return `https://doi.org/${encodeURIComponent(link.slice(4)).replaceAll("%2F", "/")}`;
  if (/^PMID:/i.test(link)) return `https://pubmed.ncbi.nlm.nih.gov/${encodeURIComponent(link.slice(5).trim())}/`;
  return /^https?:\/\//i.test(link) ? link : undefined;
}

function NoteText({ note }: { note: Note }) {
  return (
    <div className="grow">
      {note.caption && <strong>{note.caption}</strong>}
      {note.text && <p className="lines">{note.text}</p>}
      <p className="row">
        {note.links.map((link) => (
          <a key={link} href={hrefOf(link)} target="_blank" rel="noreferrer">
            {link}
          </a>
        ))}
      </p>
      <p className="muted small">
        {note.value !== null && `On the value “${note.value}” · `}
        {note.author && `${note.author} · `}
        <Time at={note.at} />
      </p>
    </div>
  );
}

interface NoteFormProps {
  /** As it was when the edit began, and as it is now. */
  note?: Note;
  current?: Note;
  ofValues?: boolean;
  save(note: NoteInput, value: string | null, revision: string): Promise<unknown>;
  onClose(): void;
}

function NoteForm({ note, current, ofValues, save, onClose }: NoteFormProps) {
  const [value, setValue] = useState(note?.value ?? null);
  const change = useNoteChange(onClose);
  const { revision, overwrites } = useRevision(current?.revision ?? "", change.error);
  const submit = submitted((text) => {
    const typed = { caption: text("caption"), text: text("text"), author: text("author"), links: text("links").match(/\S+/g) ?? [] };
    if (!change.isPending) change.mutate(() => save(typed, value, revision));
  });
  return (
    <form className="card" aria-label="Note" onSubmit={submit}>
      <div className="fields">
        <Field label="Heading">
          <input name="caption" defaultValue={note?.caption ?? ""} autoFocus />
        </Field>
        <Field label="Author">
          <input name="author" defaultValue={note?.author ?? ""} />
        </Field>
        {ofValues && (
          <Field label="Only for the value">
            <input value={value ?? ""} placeholder="The whole column" onChange={(event) => setValue(event.target.value || null)} />
          </Field>
        )}
      </div>
      <Field label="Text">
        <textarea name="text" rows={3} defaultValue={note?.text ?? ""} />
      </Field>
      <Field label="Links" hint="Web addresses, doi:10.… or PMID:…, with spaces between them.">
        <input name="links" defaultValue={note?.links.join(" ")} />
      </Field>
      <Problem error={change.error} />
      {overwrites && current && (
        <article className="note" aria-label="The note as it is now">
          <NoteText note={current} />
        </article>
      )}
      <div className="row">
        <Button type="submit" kind={overwrites ? "danger" : "primary"} disabled={change.isPending}>
          {overwrites ? "Save note anyway" : "Save note"}
        </Button>
        <Button onClick={onClose}>Cancel</Button>
      </div>
    </form>
  );
}
