/** A line of a text, marked by the element that says whether it was added, removed or left alone. */
export interface DiffLine {
  mark: "ins" | "del" | "span";
  line: string;
}

/** Past this many pairs of lines, the two texts are shown whole. */
const mostCompared = 1_000_000;

/** The lines of two texts as one list, which keeps the most that they have in common. */
export function diffLines(before: string, after: string): DiffLine[] {
  const old = before.split(/\r?\n/);
  const now = after.split(/\r?\n/);
  const width = now.length + 1;
  const compares = old.length * now.length <= mostCompared;
  // For each two places, how many of the lines from there on are in common.
  const shared = new Uint32Array(compares ? (old.length + 1) * width : 0);
  const sharedFrom = (i: number, j: number) => shared[i * width + j] ?? 0;
  for (let i = old.length - 1; compares && i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      shared[i * width + j] = old[i] === now[j] ? sharedFrom(i + 1, j + 1) + 1 : Math.max(sharedFrom(i + 1, j), sharedFrom(i, j + 1));
    }
  }
  const lines: DiffLine[] = [];
  let i = 0;
  let j = 0;
  while (i < old.length || j < now.length) {
    const goes = i < old.length && sharedFrom(i + 1, j) >= sharedFrom(i, j + 1);
    const mark = old[i] === now[j] ? "span" : goes || j === now.length ? "del" : "ins";
    lines.push({ mark, line: (mark === "ins" ? now[j] : old[i]) ?? "" });
    if (mark !== "ins") i++;
    if (mark !== "del") j++;
  }
  return lines;
}
