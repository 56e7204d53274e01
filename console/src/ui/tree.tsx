import "./tree.css";
import { ChevronRight, type LucideIcon } from "lucide-react";
import { type CSSProperties, type KeyboardEvent, type ReactNode, useState } from "react";

export interface TreeNode {
  id: string;
  name: string;
  /** What a screen reader calls it, where the name alone does not place it. */
  label?: string;
  icon?: LucideIcon;
  /** Text, or a badge. */
  detail?: ReactNode;
  selected?: boolean;
  checked?: boolean;
  /** Whether it is open until the user says otherwise. */
  open?: boolean;
  children?: () => TreeNode[];
  /** Told when the user opens it, so that its children can be fetched. */
  onOpen?: () => void;
  /** What a click or Enter does. Without it, they open and close the node. */
  activate?: () => void;
}

interface VisibleNode {
  node: TreeNode;
  depth: number;
  open: boolean;
}

/** A tree with one tab stop, and the usual arrow keys. */
export function Tree({ label, nodes }: { label: string; nodes: TreeNode[] }) {
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [focused, setFocused] = useState<string>();
  const flatten = (siblings: TreeNode[], depth: number): VisibleNode[] =>
    siblings.flatMap((node) => {
      const open = !!node.children && (toggled.get(node.id) ?? !!node.open);
      return [{ node, depth, open }, ...(open && node.children ? flatten(node.children(), depth + 1) : [])];
    });
  const rows = flatten(nodes, 0);
  const stop = rows.find(({ node }) => node.id === focused) ?? rows.find(({ node }) => node.selected) ?? rows[0];

  const setOpen = ({ node }: VisibleNode, open: boolean) => {
    if (!node.children) return;
    setToggled(new Map(toggled).set(node.id, open));
    if (open) node.onOpen?.();
  };
  const activate = (row: VisibleNode) => {
    setOpen(row, row.node.activate && !row.node.selected ? true : !row.open);
    row.node.activate?.();
  };
  const press = (event: KeyboardEvent<HTMLElement>, row: VisibleNode, i: number) => {
    const focus = (place: number) => (event.currentTarget.parentElement?.children[place] as HTMLElement | undefined)?.focus();
    const parent = () => rows.findLastIndex((other, place) => place < i && other.depth < row.depth);
    const action = {
      ArrowDown: () => focus(i + 1),
      ArrowUp: () => focus(i - 1),
      ArrowRight: () => (row.open ? focus(i + 1) : setOpen(row, true)),
      ArrowLeft: () => (row.open ? setOpen(row, false) : focus(parent())),
      Home: () => focus(0),
      End: () => focus(rows.length - 1),
      Enter: () => activate(row),
      " ": () => activate(row),
    }[event.key];
    if (action && !event.altKey) {
      event.preventDefault();
      action();
    }
  };

  return (
    <div className="tree" role="tree" aria-label={label}>
      {rows.map((row, i) => {
        const { node, depth, open } = row;
        return (
          <div
            key={node.id}
            ref={node.selected ? reveal : undefined}
            role="treeitem"
            tabIndex={row === stop ? 0 : -1}
            aria-label={node.label ?? node.name}
            aria-level={depth + 1}
            aria-expanded={node.children && open}
            aria-selected={node.selected}
            aria-checked={node.checked}
            title={node.label ?? node.name}
            style={{ "--depth": depth } as CSSProperties}
            onFocus={() => setFocused(node.id)}
            onKeyDown={(event) => press(event, row, i)}
            onClick={(event) => (node.children && (event.target as Element).closest(".twisty") ? setOpen(row, !open) : activate(row))}
          >
            <span className="twisty">{node.children && <ChevronRight />}</span>
            {node.icon && <node.icon />}
            <span className="name">{node.name}</span>
            {typeof node.detail === "string" ? <span className="detail">{node.detail}</span> : node.detail}
          </div>
        );
      })}
    </div>
  );
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}
