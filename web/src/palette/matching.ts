const folded = (text: string) => text.normalize().toLowerCase();
const wordsOf = (search: string) => folded(search).split(/\s+/).filter(Boolean);

/** Whether every word of the search is somewhere in the texts. */
export function contains(search: string, ...texts: (string | null)[]): boolean {
  const whole = folded(texts.join(" "));
  return wordsOf(search).every((word) => whole.includes(word));
}

/** Whether every word of the search begins a word of the title. A command acts, so a chance part must not find it. */
export function names(search: string, title: string): boolean {
  return wordsOf(search).every((word) => wordsOf(title).some((own) => own.startsWith(word)));
}
