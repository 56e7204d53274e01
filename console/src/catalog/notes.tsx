import { useMutation } from "@tanstack/react-query";
import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { graphql, type ResultOf } from "../api/graphql";
import { refresh } from "../api/hooks";
import { Button, Field, IconButton } from "../ui/controls";
import { Dialog, submitted } from "../ui/dialog";
import { Section } from "../ui/page";
import { Problem } from "../ui/states";
import { Time } from "../ui/time";

export const NoteFields = graphql(`fragment NoteFields on QisAnnotation { index value caption text links author at }`);

type Note = ResultOf<typeof NoteFields>;
type NoteInput = ReturnType<typeof graphql.scalar<"QisNoteInput">>;

interface NotesProps {
  notes: Note[];
  /** Whether a note may be about one value. */
  ofValues?: boolean;
  add(note: NoteInput, value: string | null): Promise<unknown>;
  remove(index: number): Promise<unknown>;
}

/** The notes on an element or a delta, edited in place. */
export function Notes({ notes, ofValues, add, remove }: NotesProps) {
  const [editing, setEditing] = useState<Note | "new">();
  const [doomed, setDoomed] = useState<Note>();
  const change = useMutation({
    mutationFn: (work: () => Promise<unknown>) => work(),
    onSuccess: async () => {
      await refresh();
      setEditing(undefined);
      setDoomed(undefined);
    },
  });
  const edit = (note?: Note | "new") => {
    change.reset();
    setEditing(note);
  };
  const form = (old?: Note) => (
    <NoteForm
      key={old?.index}
      note={old}
      ofValues={ofValues}
      change={change}
      onCancel={() => edit()}
      // The new note goes in first, so that one that is refused loses nothing.
      onSave={(note, value) => change.mutate(() => add(note, value).then(() => old && remove(old.index)))}
    />
  );
  return (
    <Section
      title="Notes"
      actions={
        <Button kind="quiet" icon={Plus} onClick={() => edit("new")}>
          Add note
        </Button>
      }
    >
      {notes.length === 0 && editing !== "new" && <p className="muted small">None yet.</p>}
      {notes.map((note) =>
        editing !== "new" && editing?.index === note.index ? (
          form(note)
        ) : (
          <article key={note.index} className="note">
            <NoteText note={note} />
            <IconButton icon={Pencil} label="Edit note" onClick={() => edit(note)} />
            <IconButton icon={Trash2} label="Remove note" onClick={() => setDoomed(note)} />
          </article>
        ),
      )}
      {editing === "new" && form()}
      {doomed && (
        <Dialog
          title="Remove this note?"
          action="Remove"
          danger
          change={change}
          onSubmit={() => change.mutate(() => remove(doomed.index))}
          onClose={() => setDoomed(undefined)}
        >
          <NoteText note={doomed} />
        </Dialog>
      )}
    </Section>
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
  note?: Note;
  ofValues?: boolean;
  change: { isPending: boolean; error: Error | null };
  onSave(note: NoteInput, value: string | null): void;
  onCancel(): void;
}

function NoteForm({ note, ofValues, change, onSave, onCancel }: NoteFormProps) {
  const [value, setValue] = useState(note?.value ?? null);
  const save = submitted((text) =>
    onSave({ caption: text("caption"), text: text("text"), author: text("author"), links: text("links").match(/\S+/g) ?? [] }, value),
  );
  return (
    <form className="card" aria-label="Note" onSubmit={save}>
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
      <div className="row">
        <Button type="submit" kind="primary" disabled={change.isPending}>
          Save note
        </Button>
        <Button onClick={onCancel}>Cancel</Button>
      </div>
    </form>
  );
}
