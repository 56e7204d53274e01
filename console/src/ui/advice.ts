// qis words its refusals for programs. These say the same to someone who has a form and buttons.
const rewordings: [RegExp, string][] = [
  [/: change what \w+ it, or pass force: true| without force: true/g, ""],
  [/, or pass force: true if it is a rename all the same/g, ", unless it is a rename all the same"],
  [/: pass many: true/g, ": tick “It leads to a list of rows”"],
  [/: add `cast: text` to compare them as text/g, ": tick “Compare the two as text”"],
  [/: use qisChangeSource, or another name/g, ": choose another name"],
  [/, or give replacedBy/g, ", or choose a concept to take its place"],
  [/(is empty: name some), or leave it out for all/g, "$1, or allow all"],
  [/^ontology (\S+): /g, "the vocabulary $1 cannot be loaded: "],
  [/^link: /g, ""],
];

export function withoutApiAdvice(message: string): string {
  return rewordings.reduce((text, [advice, words]) => text.replace(advice, words), message);
}
