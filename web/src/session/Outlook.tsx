import { plural, t } from "@lingui/core/macro";
import type { Session } from "../api/types";
import { formatMoment } from "../ui/format";

/** What is to come of a turn that was cut short: when its limit resets, when it continues, or that it will not. */
export default function Outlook({ session }: { session: Session }) {
  const text = outlook(session);
  return text && <span className="outlook">{text}</span>;
}

function outlook({ continuation, failure, tries, out_of_tries }: Session): string | undefined {
  if (continuation) {
    const time = formatMoment(continuation.at);
    return tries && !continuation.asked
      ? t`Continues by itself at ${time}, on try ${{ number: tries + 1 }}.`
      : t`Continues by itself at ${time}.`;
  }
  if (out_of_tries) {
    return plural(
      { count: tries },
      { one: "Roost gave up after # try.", other: "Roost gave up after # tries." },
    );
  }
  if (failure?.resets_at) return t`Limit reset: ${{ time: formatMoment(failure.resets_at) }}`;
}
