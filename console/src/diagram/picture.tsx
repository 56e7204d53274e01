import type { Ref } from "react";
import type { Table } from "../catalog/catalog";
import { type Box, type Drawing, fontFamily, headHeight, padding, rowMiddle, shortened } from "./layout";

// Colours are attributes, not classes, so that the exported file looks the same.
const sourceColours = ["#0a7569", "#1f5bb5", "#7a3fb0", "#a34a00", "#a3275f", "#4d6b12", "#0b6a8a", "#7a5a2b"];
const viewColour = "#566373";
const keyColour = "#7d8a99";
const linkColour = "#c2570c";

interface PictureProps {
  drawing: Drawing;
  /** The names of the sources, which decide their colours. */
  sources: string[];
  scale: number;
  centre?: Table;
  hrefOf(table: Table): string;
  onOpen(table: Table): void;
  ref: Ref<SVGSVGElement>;
}

export function Picture({ drawing: { width, height, boxes, lines }, sources, scale, centre, hrefOf, onOpen, ref }: PictureProps) {
  return (
    <svg ref={ref} viewBox={`0 0 ${width} ${height}`} width={width * scale} height={height * scale} fontFamily={fontFamily} fontSize={12}>
      <title>Tables and their relations</title>
      <defs>
        <marker
          id="many"
          viewBox="0 -5 9 10"
          markerWidth={9}
          markerHeight={10}
          refX={9}
          orient="auto-start-reverse"
          markerUnits="userSpaceOnUse"
        >
          <path d="M9,-4.5L0,0L9,4.5" fill="none" stroke={keyColour} strokeWidth={1.2} />
        </marker>
      </defs>
      {lines.map(({ edge: { from, to, relation }, path }) => (
        <path
          key={`${from.id} ${relation.name}`}
          d={path}
          fill="none"
          stroke={relation.link ? linkColour : keyColour}
          strokeWidth={1.4}
          strokeDasharray={relation.link ? "5 3" : undefined}
          markerStart={relation.many ? undefined : "url(#many)"}
          markerEnd={relation.many ? "url(#many)" : undefined}
        >
          <title>{`${from.id} (${relation.columns.join(", ")}) → ${to.id} (${relation.targetColumns.join(", ")})`}</title>
        </path>
      ))}
      {boxes.map((box) => (
        <a
          key={box.table.id}
          href={hrefOf(box.table)}
          aria-label={box.table.id}
          onClick={(event) => {
            event.preventDefault();
            onOpen(box.table);
          }}
        >
          <TableBox
            box={box}
            colour={sourceColours[sources.indexOf(box.table.source) % sourceColours.length] ?? viewColour}
            marked={box.table === centre}
          />
        </a>
      ))}
    </svg>
  );
}

function TableBox({ box: { table, x, y, width, height, columns, hidden }, colour, marked }: { box: Box; colour: string; marked: boolean }) {
  return (
    <g transform={`translate(${x},${y})`}>
      <title>{table.id}</title>
      <rect width={width} height={height} rx={6} fill="#fff" stroke={marked ? colour : "#c3cad4"} strokeWidth={marked ? 3 : 1} />
      <path d={`M0,${headHeight}V6q0,-6 6,-6H${width - 6}q6,0 6,6V${headHeight}z`} fill={colour} />
      <text x={padding} y={headHeight / 2 + 4} fill="#fff" fontWeight="bold">
        {shortened(table.id)}
      </text>
      {columns.map((column, row) => (
        <g key={column.name} transform={`translate(0,${rowMiddle(row) + 4})`}>
          <text x={padding} fill="#1a2430" fontWeight={table.key.includes(column.name) ? "bold" : undefined}>
            {shortened(column.name)}
          </text>
          <text x={width - padding} textAnchor="end" fill="#5b6877" fontSize={11}>
            {column.type}
          </text>
        </g>
      ))}
      {hidden > 0 && (
        <text x={padding} y={rowMiddle(columns.length) + 4} fill="#5b6877" fontStyle="italic">
          and {hidden} more
        </text>
      )}
    </g>
  );
}
