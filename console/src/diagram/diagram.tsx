import "./diagram.css";
import { Download, Maximize, ZoomIn, ZoomOut } from "lucide-react";
import { type PointerEvent, type ReactNode, useLayoutEffect, useMemo, useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import { addressOf, type Catalog, type Edge, edgesOf, type Table } from "../catalog/catalog";
import { Button, IconButton } from "../ui/controls";
import { download } from "../ui/download";
import { Empty } from "../ui/states";
import { count } from "../ui/words";
import { type Drawing, draw, neighbourhood } from "./layout";
import { Picture } from "./picture";

/** Past this a diagram is slow to lay out and hard to read, so it is drawn only on request. */
const mostTables = 60;

const diagramOf = (table: Table) => `${addressOf(table)}&tab=diagram`;

interface DiagramProps {
  /** Names the exported file. */
  name: string;
  catalog: Catalog;
  /** It shows these tables, and those within `steps` relations of them. */
  around: Table[];
  steps: number;
  /** More controls. */
  children?: ReactNode;
}

export function Diagram({ name, catalog, around, steps, children }: DiagramProps) {
  const [insisted, setInsisted] = useState(0);
  const edges = useMemo(() => edgesOf(catalog), [catalog]);
  const tables = useMemo(() => neighbourhood(around, edges, steps), [around, edges, steps]);
  const fits = tables.length <= Math.max(mostTables, insisted);
  const drawing = useMemo(() => (fits && tables.length > 0 ? draw(tables, edges) : undefined), [fits, tables, edges]);
  if (tables.length === 0) return <Empty title="No tables to draw" />;
  if (drawing) {
    return (
      <Viewer key={steps} name={name} catalog={catalog} drawing={drawing} centre={around.length === 1 ? around[0] : undefined}>
        {children}
      </Viewer>
    );
  }
  return (
    <>
      <div>{children}</div>
      <Empty
        title={`${count(tables.length, "table")} are too many to read at once`}
        action={<Button onClick={() => setInsisted(tables.length)}>Draw them all</Button>}
      >
        Choose a table to see its neighbourhood, such as
        {busiest(tables, edges).map((table, i) => (
          <span key={table.id}>
            {i === 0 ? " " : ", "}
            <Link href={diagramOf(table)}>{table.id}</Link>
          </span>
        ))}
        .
      </Empty>
    </>
  );
}

function busiest(tables: Table[], edges: Edge[]): Table[] {
  const relations = new Map<Table, number>();
  for (const table of edges.flatMap(({ from, to }) => [from, to])) relations.set(table, (relations.get(table) ?? 0) + 1);
  return tables.toSorted((a, b) => (relations.get(b) ?? 0) - (relations.get(a) ?? 0)).slice(0, 5);
}

interface ViewerProps extends Pick<DiagramProps, "name" | "catalog" | "children"> {
  drawing: Drawing;
  centre?: Table;
}

function Viewer({ name, catalog, drawing, centre, children }: ViewerProps) {
  const [, navigate] = useLocation();
  const frame = useRef<HTMLDivElement>(null);
  const picture = useRef<SVGSVGElement>(null);
  const [room, setRoom] = useState({ width: 0, height: 0 });
  const [zoom, setZoom] = useState<number>();
  useLayoutEffect(() => {
    const element = frame.current as HTMLElement;
    const measure = () => setRoom({ width: element.offsetWidth - 4, height: element.offsetHeight - 4 });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  const fit = Math.max(0.05, Math.min(1.15, room.width / drawing.width, room.height / drawing.height));
  // Text that is too small to read helps nobody, so a large diagram starts out scrolling.
  const scale = zoom ?? Math.max(fit, 0.6);

  const pan = (event: PointerEvent) => {
    if (event.pointerType === "mouse" && event.buttons === 1) frame.current?.scrollBy(-event.movementX, -event.movementY);
  };
  const save = () => {
    const copy = picture.current?.cloneNode(true) as SVGSVGElement;
    copy.setAttribute("width", String(drawing.width));
    copy.setAttribute("height", String(drawing.height));
    for (const link of copy.querySelectorAll("a")) link.replaceWith(...link.children);
    download(`${name}.svg`, "image/svg+xml", new XMLSerializer().serializeToString(copy));
  };
  return (
    <div className="diagram">
      <div className="row">
        {children}
        <span className="line-key grow muted small">
          <i /> Foreign key <i className="link" /> Link
        </span>
        <IconButton icon={ZoomOut} label="Zoom out" onClick={() => setZoom(Math.max(scale / 1.25, 0.05))} />
        <IconButton icon={ZoomIn} label="Zoom in" onClick={() => setZoom(Math.min(scale * 1.25, 3))} />
        <IconButton icon={Maximize} label="Fit to the window" onClick={() => setZoom(fit)} />
        <Button icon={Download} onClick={save}>
          Export SVG
        </Button>
      </div>
      <div ref={frame} className="framed" onPointerMove={pan}>
        <Picture
          ref={picture}
          drawing={drawing}
          sources={catalog.sources.map((source) => source.name)}
          scale={scale}
          centre={centre}
          hrefOf={(table) => `/console${diagramOf(table)}`}
          onOpen={(table) => navigate(diagramOf(table))}
        />
      </div>
    </div>
  );
}
