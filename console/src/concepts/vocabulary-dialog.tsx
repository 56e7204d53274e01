import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { hasCode, request } from "../api/client";
import { graphql, type ResultOf } from "../api/graphql";
import { refresh } from "../api/hooks";
import { useSession } from "../shell/session";
import { Field } from "../ui/controls";
import { Dialog } from "../ui/dialog";
import { NameList } from "../ui/name-list";

export const VocabularySettings = graphql(`fragment VocabularySettings on QisOntology { name url relations language uploaded revision }`);

type Settings = ResultOf<typeof VocabularySettings>;

const Load = graphql(`
  mutation LoadOntology($name: String!, $url: String, $relations: [String!]!, $language: String!, $revision: String!) {
    qisLoadOntology(name: $name, url: $url, relations: $relations, language: $language, revision: $revision) { name }
  }
`);

const Save = graphql(`
  mutation SaveOntology($name: String!, $base64: String, $relations: [String!]!, $language: String!, $revision: String!) {
    qisSaveOntology(name: $name, base64: $base64, relations: $relations, language: $language, revision: $revision) { name }
  }
`);

/** A file's bytes, gzipped unless they are already, so that a large vocabulary fits in one request. */
async function packed(file: File): Promise<string> {
  const magic = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const isGzip = magic[0] === 0x1f && magic[1] === 0x8b;
  const bytes = await new Response(isGzip ? file : file.stream().pipeThrough(new CompressionStream("gzip"))).bytes();
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

interface VocabularyDialogProps {
  /** The one to change. Without it, the user names one. */
  vocabulary?: Settings;
  loaded: Settings[];
  onClose(): void;
}

export function VocabularyDialog({ vocabulary, loaded, onClose }: VocabularyDialogProps) {
  const byAddress = useSession().can("qisLoadOntology");
  const [typedName, setTypedName] = useState(vocabulary?.name ?? "");
  const [file, setFile] = useState<File>();
  const [edits, setEdits] = useState<{ relations?: string[]; language?: string }>({});
  const [seen] = useState(loaded);
  const name = typedName.trim();
  const before = seen.find((other) => other.name === name);
  const current = loaded.find((other) => other.name === name);
  const relations = edits.relations ?? current?.relations ?? [];
  const language = edits.language ?? current?.language ?? "";

  const load = useMutation({
    mutationFn: async ({ url, revision }: { url: string; revision: string }) => {
      const settings = { name, relations, language: language.trim(), revision };
      if (file) await request(Save, { ...settings, base64: await packed(file) });
      else if (url || current?.url) await request(Load, { ...settings, url: url || null });
      else await request(Save, settings);
      await refresh();
    },
    onSuccess: onClose,
  });
  const overwrites = hasCode(load.error, "CONFLICT");
  const revision = (overwrites ? current : before)?.revision ?? "";
  const canReread = !!current && (current.uploaded || (byAddress && !!current.url));
  const action = vocabulary ? "Save" : "Load";
  return (
    <Dialog
      title={vocabulary ? `Settings of ${name}` : "Load a vocabulary"}
      action={load.isPending ? "Loading…" : overwrites ? `${action} anyway` : action}
      danger={overwrites}
      change={load}
      onSubmit={(text) => load.isPending || load.mutate({ url: text("url"), revision })}
      onClose={onClose}
    >
      {!vocabulary && (
        <Field label="Name" hint="The name of a loaded one makes this its new release.">
          <input value={typedName} onChange={({ target }) => setTypedName(target.value)} required />
        </Field>
      )}
      <Field
        label="File"
        hint={`OBO, OBO Graphs JSON, Turtle or RDF/XML, gzipped or not.${canReread ? " Choose one only for a new release." : ""}`}
      >
        <input type="file" required={!byAddress && !canReread} onChange={({ target }) => setFile(target.files?.[0])} />
      </Field>
      {byAddress && !file && (
        <Field label="Or its address" hint="An http(s) address, or a path in the folder of added sources.">
          <input name="url" required={!canReread} placeholder={current?.url ?? undefined} />
        </Field>
      )}
      <Field label="Relations" hint="Those that place a concept below another as is_a does, such as part_of.">
        <NameList names={relations} suggestions={["part_of"]} onChange={(names) => setEdits({ ...edits, relations: names })} />
      </Field>
      <Field label="Language" hint="That of the labels, where it has several.">
        <input value={language} placeholder="en" onChange={({ target }) => setEdits({ ...edits, language: target.value })} />
      </Field>
    </Dialog>
  );
}
