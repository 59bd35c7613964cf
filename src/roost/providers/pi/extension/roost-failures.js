// Why a turn failed. Pi keeps only the text of an error, which is the provider's own.

const CAUSES = {
  usage_limit: /\b429\b|usage.?limit|rate.?limit|quota/i,
  login: /\b401\b|unauthorized|authentication|api.key/i,
  server:
    /^\W*5\d\d\b|\(5\d\d\)|overloaded|unavailable|(server|internal|network).?error|connection|socket|fetch failed|timed? ?out|terminated|ECONN|ENOTFOUND|EAI_AGAIN|stream ended/i,
};

export function failureOf(error) {
  const cause = Object.keys(CAUSES).find((name) => CAUSES[name].test(error)) ?? "other";
  const at = /"resets_at": ?(\d+)/.exec(error)?.[1];
  // Pi rounds these to the nearest minute.
  const minutes = /Try again in ~(\d+) min/.exec(error)?.[1];
  const resets_at = at ? Number(at) : minutes && Date.now() / 1000 + minutes * 60 + 30;
  return { outcome: "error", error, cause, resets_at };
}
