// How a turn ended, from the error that OpenCode tells of.

function causeOf(name, { statusCode, isRetryable }) {
  if (name === "ProviderAuthError" || statusCode === 401) return "login";
  if (statusCode === 429) return "usage_limit";
  // A lost connection has no status.
  return statusCode >= 500 || (!statusCode && isRetryable) ? "server" : "other";
}

function resetOf({ responseBody, responseHeaders }) {
  const at = /"resets_at": ?(\d+)/.exec(responseBody)?.[1];
  const seconds = Number(responseHeaders?.["retry-after"]);
  if (at) return Number(at);
  return seconds > 0 ? Date.now() / 1000 + seconds : undefined;
}

export function failureOf({ name, data }) {
  if (name === "MessageAbortedError") return { outcome: "interrupted" };
  const cause = causeOf(name, data ?? {});
  const resets_at = cause === "usage_limit" ? resetOf(data) : undefined;
  return { outcome: "error", error: data?.message ?? name, cause, resets_at };
}
