import { Graph, layout, type Point } from "@dagrejs/dagre";
import { type Column, type Edge, isCurrent, type Table } from "../catalog/catalog";

export const headHeight = 30;
export const rowHeight = 20;
export const padding = 10;
/** A font that every reader of the exported file has, so that the text fits there too. */
export const fontFamily = "Helvetica, Arial, sans-serif";
const margin = { x: 32, y: 20 };
const gap = 22;
const mostColumns = 8;
const longestName = 36;

export interface Box extends Point {
  table: Table;
  width: number;
  height: number;
  columns: Column[];
  /** How many columns are left out. */
  hidden: number;
}

export interface Line {
  edge: Edge;
  path: string;
}

export interface Drawing {
  width: number;
  height: number;
  boxes: Box[];
  lines: Line[];
}

/** The tables within a number of relations of some. */
export function neighbourhood(around: Table[], edges: Edge[], steps: number): Table[] {
  const reached = new Set(around);
  for (let step = 0; step < steps; step++) {
    for (const { from, to } of edges.filter((edge) => reached.has(edge.from) || reached.has(edge.to))) reached.add(from).add(to);
  }
  return [...reached];
}

export function shortened(name: string): string {
  const letters = [...name];
  return letters.length > longestName ? `${letters.slice(0, longestName - 1).join("")}…` : name;
}

const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;

function widthOf(text: string): number {
  ruler.font = `bold 12px ${fontFamily}`;
  return ruler.measureText(shortened(text)).width;
}

/** A wide table shows its key, the columns that are joined on, and the first of the rest. */
function boxOf(table: Table, edges: Edge[]): Box {
  const joined = edges.flatMap(({ from, to, relation }) => [
    ...(from === table ? relation.columns : []),
    ...(to === table ? relation.targetColumns : []),
  ]);
  const needed = new Set([...table.key, ...joined]);
  const all = table.columns.filter((column) => isCurrent(column) || needed.has(column.name));
  let room = all.length <= mostColumns + 1 ? all.length : mostColumns - needed.size;
  const columns = all.filter((column) => needed.has(column.name) || room-- > 0);
  const hidden = all.length - columns.length;
  const widest = Math.max(90, widthOf(table.id), ...columns.map((column) => widthOf(column.name) + widthOf(column.type) + 8));
  const height = headHeight + (columns.length + Math.sign(hidden)) * rowHeight + 8;
  return { table, columns, hidden, width: Math.ceil(widest) + 2 * padding, height, x: 0, y: 0 };
}

export function rowMiddle(row: number): number {
  return headHeight + 4 + (row + 0.5) * rowHeight;
}

function portOf(box: Box, column: string | undefined, side: "left" | "right"): Point {
  return { x: box.x + (side === "right" ? box.width : 0), y: box.y + rowMiddle(box.columns.findIndex(({ name }) => name === column)) };
}

/** A curve that is level at each point. */
function curveThrough(points: Point[]): string {
  return points
    .map(({ x, y }, i) => {
      const last = points[i - 1];
      return last ? `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
    })
    .join("");
}

/** `bends` are dagre's points between the two boxes: one in each gap, and one in each rank that the line passes. */
function pathOf({ relation }: Edge, from: Box, to: Box, bends: Point[], boxes: Box[]): string {
  const rightward = from === to || from.x < to.x;
  const start = portOf(from, relation.columns[0], rightward ? "right" : "left");
  const end = portOf(to, relation.targetColumns[0], rightward && from !== to ? "left" : "right");
  if (from === to) return `M${start.x},${start.y}C${start.x + 40},${start.y} ${end.x + 40},${end.y} ${end.x},${end.y}`;

  // A line runs level through each rank, so that it clears the boxes there, and climbs only in the gaps.
  const sign = rightward ? 1 : -1;
  const reach = (x: number) => sign * Math.max(0, ...boxes.filter((box) => Math.abs(centre(box) - x) < 1).map((box) => box.width / 2));
  const passed = bends
    .filter(({ x }) => reach(x) !== 0)
    .flatMap(({ x, y }) => [x - reach(x), x + reach(x)].map((side) => ({ x: side, y })));
  const leaving = { x: centre(from) + reach(centre(from)) + sign * 10, y: start.y };
  const arriving = { x: centre(to) - reach(centre(to)) - sign * 10, y: end.y };
  return curveThrough([start, leaving, ...passed, arriving, end]);
}

function centre(box: Box): number {
  return box.x + box.width / 2;
}

/** Stacks tables that no line reaches in columns to the right of the rest, where dagre would put them among the lines. */
function placeBeside(extent: { width: number; height: number }, loose: Box[]): { width: number; height: number } {
  const area = loose.reduce((sum, box) => sum + (box.width + margin.x) * (box.height + gap), 0);
  const bottom = Math.max(extent.height, Math.sqrt(area / 1.4));
  let { width, height } = extent;
  let [x, y] = [width, margin.y];
  for (const box of loose) {
    if (y > margin.y && y + box.height > bottom) [x, y] = [width, margin.y];
    Object.assign(box, { x, y });
    y += box.height + gap;
    width = Math.max(width, x + box.width + margin.x);
    height = Math.max(height, y - gap + margin.y);
  }
  return { width, height };
}

export function draw(tables: Table[], allEdges: Edge[]): Drawing {
  const shown = new Set(tables);
  const edges = allEdges.filter(({ from, to }) => shown.has(from) && shown.has(to));
  const boxes = tables.map((table) => boxOf(table, edges));
  const ends = (edge: Edge) => [edge.from, edge.to].map((table) => String(tables.indexOf(table))) as [string, string];

  const graph = new Graph({ multigraph: true }).setGraph({
    rankdir: "LR",
    nodesep: gap,
    ranksep: 76,
    edgesep: 14,
    marginx: margin.x,
    marginy: margin.y,
  });
  const linked = new Set(edges.flatMap(({ from, to }) => (from === to ? [] : [from, to])));
  for (const [i, { table, width, height }] of boxes.entries()) if (linked.has(table)) graph.setNode(String(i), { width, height });
  for (const [i, edge] of edges.entries()) if (edge.from !== edge.to) graph.setEdge(...ends(edge), {}, String(i));
  layout(graph);

  for (const [i, box] of boxes.entries()) {
    if (!linked.has(box.table)) continue;
    const { x, y } = graph.node(String(i));
    Object.assign(box, { x: x - box.width / 2, y: y - box.height / 2 });
  }
  const extent = linked.size > 0 ? graph.graph() : { width: margin.x, height: 0 };
  const { width, height } = placeBeside(
    extent,
    boxes.filter(({ table }) => !linked.has(table)),
  );
  const lines = edges.map((edge, i) => {
    const [from, to] = ends(edge).map((place) => boxes[Number(place)]) as [Box, Box];
    const bends: Point[] = graph.edge(...ends(edge), String(i))?.points.slice(1, -1) ?? [];
    return { edge, path: pathOf(edge, from, to, bends, boxes) };
  });
  return { width, height, boxes, lines };
}
