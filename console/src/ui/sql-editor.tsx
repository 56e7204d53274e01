import { acceptCompletion, autocompletion, closeBrackets, completionKeymap, selectedCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, insertNewlineAndIndent } from "@codemirror/commands";
import { SQLDialect, type SQLNamespace, sql } from "@codemirror/lang-sql";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder as showPlaceholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useEffectEvent, useRef } from "react";

/** Only the words that qis's SQL has, so that completion offers nothing that would be refused. */
const dialect = SQLDialect.define({
  keywords:
    "all and as asc between by case cast cross desc distinct else end except exists false filter first from full group having ilike in " +
    "inner intersect is join last left like limit not null nulls offset on or order right select then true union using when where with",
  builtin:
    "abs avg bool_and bool_or ceil coalesce concat concat_ws count current_date date_part date_trunc exp extract floor greatest has_concept least length ln " +
    "lower ltrim max min mod now nullif power replace round rtrim split_part sqrt strpos substr sum trim upper",
  types: "bigint boolean bytea float integer json numeric text timestamp timestamptz uuid",
  operatorChars: "+-*/<>=%^|!",
  specialVar: ":",
});

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--info)", fontWeight: "600" },
  { tag: [tags.typeName, tags.standard(tags.name)], color: "var(--info)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: tags.special(tags.string), color: "inherit" },
  { tag: [tags.number, tags.bool, tags.null, tags.special(tags.name)], color: "var(--warn)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
]);

const look = EditorView.theme({
  "&": { fontSize: "12.5px", borderRadius: "6px", border: "1px solid var(--line-strong)" },
  "&.cm-focused": { outline: "2px solid var(--accent)", outlineOffset: "-1px" },
  "&:has([aria-readonly])": { border: "0", background: "var(--sunken)" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6" },
  ".cm-content": { padding: "7px 4px", caretColor: "var(--text)", minHeight: "var(--editor-height, 0)" },
  ".cm-gutters": { background: "none", border: "0", color: "var(--muted)" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-tooltip": { background: "var(--surface)", border: "1px solid var(--line-strong)", borderRadius: "6px", overflow: "hidden" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent)", color: "var(--on-accent)" },
});

/** Left to the browser, typing over coloured text carries the colour on in a style attribute, which the policy forbids. */
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, editor) {
    if (inputType !== "insertText" || data === null || editor.state.selection.main.empty) return false;
    editor.dispatch(editor.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

/** After a name that is already whole, Enter starts a line, where it would otherwise complete the name to itself. */
function newlineAfterWholeName(editor: EditorView): boolean {
  const { state } = editor;
  const { head } = state.selection.main;
  const word = state.sliceDoc(state.wordAt(head)?.from ?? head, head);
  const offered = selectedCompletion(state);
  const completed = typeof offered?.apply === "string" ? offered.apply : offered?.label;
  return completed?.toLowerCase() === word.toLowerCase() && insertNewlineAndIndent(editor);
}

interface SqlEditorProps {
  label: string;
  value: string;
  /** Without it the text is read-only. */
  onChange?(value: string): void;
  /** The names to complete. Give the same object while they stay the same. */
  names?: SQLNamespace;
  /** One expression, without line numbers. */
  small?: boolean;
  placeholder?: string;
}

const language = new Compartment();

export function SqlEditor({ label, value, onChange, names, small, placeholder = "" }: SqlEditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const changed = useEffectEvent((text: string) => text !== value && onChange?.(text));
  const editable = !!onChange;

  useEffect(() => {
    // In a shadow root CodeMirror adopts a style sheet, where in the page it would add a <style>, which the policy forbids.
    const root = host.current?.shadowRoot ?? host.current?.attachShadow({ mode: "open" });
    const editing: Extension = [
      small ? [] : lineNumbers(),
      history(),
      typeOverSelection,
      closeBrackets(),
      bracketMatching(),
      autocompletion({ icons: false, defaultKeymap: false }),
      showPlaceholder(placeholder),
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        { key: "Enter", run: newlineAfterWholeName },
        ...completionKeymap,
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      EditorView.updateListener.of((update) => update.docChanged && changed(update.state.doc.toString())),
    ];
    const editor = new EditorView({
      root,
      parent: root,
      extensions: [
        look,
        syntaxHighlighting(colours),
        language.of([]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label }),
        editable ? editing : [EditorState.readOnly.of(true), EditorView.editable.of(false)],
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, editable, small, placeholder]);

  // These follow every render, so that they also fill an editor that has just been made.
  const configured = useRef<[EditorView, SQLNamespace?]>(null);
  useEffect(() => {
    const editor = view.current;
    if (!editor) return;
    if (configured.current?.[0] !== editor || configured.current[1] !== names) {
      configured.current = [editor, names];
      editor.dispatch({ effects: language.reconfigure(sql({ dialect, schema: names, upperCaseKeywords: true })) });
    }
    if (!editor.state.toText(value).eq(editor.state.doc))
      editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: value } });
  });

  return <div ref={host} />;
}
