const literal = (word: string) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** A pattern that finds each of these words in any case, and captures it. */
export function anyOf(words: string[]): RegExp {
  return new RegExp(
    `(${words
      .toSorted((a, b) => b.length - a.length)
      .map(literal)
      .join("|")})`,
    "giu",
  );
}

/** Where a search's words are best seen in a text, as in its snippet: together, or else the longest. -1 if nowhere. */
export function bestPlace(text: string, words: string[]): number {
  const each = words.toSorted((a, b) => b.length - a.length).map(literal);
  const places = [words.map(literal).join("\\s+"), ...each].map((source) =>
    text.search(new RegExp(source, "iu")),
  );
  return places.find((place) => place >= 0) ?? -1;
}
