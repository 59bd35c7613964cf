"""`pane.report_metadata`: text for display, kept per source, which never affects the state."""

import re
from dataclasses import dataclass, field
from typing import TypedDict

from roost.herdr.fields import Fields
from roost.herdr.protocol import METADATA_SOURCE, STATUSES, HerdrError, display_text

MAX_SOURCES = 32
MAX_TOKENS = 32
MAX_TOKENS_PER_REQUEST = 16
MAX_TTL_MS = 86_400_000
TOKEN_KEY = re.compile(r"[A-Za-z0-9_-]{1,32}")
LABEL = "state_labels."


class Entry(TypedDict):
    """One source's texts, keyed `title`, `display_agent` or `state_labels.<status>`."""

    texts: dict[str, str]
    agent: str | None  # shown only while this agent holds the pane
    applies_to_source: str | None  # and this source
    expires_at: float | None
    order: int  # the highest wins; stores need not keep the order of keys


class Token(TypedDict):
    value: str
    expires_at: float | None


class Stored(TypedDict):
    entries: dict[str, Entry]
    tokens: dict[str, Token]
    seqs: dict[str, int]


@dataclass(frozen=True)
class Metadata:
    """What a pane shows at one moment."""

    title: str | None = None
    display_agent: str | None = None
    state_labels: dict[str, str] = field(default_factory=dict)
    tokens: dict[str, str] = field(default_factory=dict)


def empty() -> Stored:
    return {"entries": {}, "tokens": {}, "seqs": {}}


def shown(stored: Stored, source: str | None, agent: str | None, now: float) -> Metadata:
    texts: dict[str, str] = {}
    for entry in sorted(stored["entries"].values(), key=lambda entry: entry["order"]):
        if (
            _live(entry, now)
            and entry["agent"] in (None, agent)
            and entry["applies_to_source"] in (None, source)
        ):
            texts |= entry["texts"]
    return Metadata(
        texts.get("title"),
        texts.get("display_agent"),
        {key.removeprefix(LABEL): text for key, text in texts.items() if key.startswith(LABEL)},
        {key: token["value"] for key, token in stored["tokens"].items() if _live(token, now)},
    )


class Report:
    """One metadata report. Making it checks the fields' types; `apply` checks their values."""

    def __init__(self, params: Fields) -> None:
        self._source = params.text("source").strip()
        self._applies_to = params.optional_text("applies_to_source")
        self._texts = {
            name: text
            for name in ("title", "display_agent")
            if (text := params.optional_text(name)) is not None
        }
        for status, label in params.texts("state_labels").items():
            self._texts[LABEL + status.strip().lower()] = label
        self._clears = tuple(
            n for n in ("title", "display_agent", "state_labels") if params.flag(f"clear_{n}")
        )
        self._tokens = params.texts("tokens", nullable=True)
        self._seq = params.number("seq")
        self._ttl_ms = params.number("ttl_ms")

    def apply(self, stored: Stored, agent: str | None, now: float) -> Stored:
        """The stored metadata as it is after this report. The argument is left as it is."""
        texts = {key: text for key, raw in self._texts.items() if (text := display_text(raw))}
        self._check(texts)
        source = self._source
        if self._seq is not None and self._seq <= stored["seqs"].get(source, -1):
            return stored
        expires_at = None if self._ttl_ms is None else now + self._ttl_ms / 1000

        tokens = {key: token for key, token in stored["tokens"].items() if _live(token, now)}
        for key, raw in self._tokens.items():
            if value := display_text(raw):
                tokens[key] = {"value": value, "expires_at": expires_at}
            else:
                tokens.pop(key, None)
        if len(tokens) > MAX_TOKENS:
            raise HerdrError("metadata_token_limit", f"a pane holds at most {MAX_TOKENS} tokens")

        entries = {key: entry for key, entry in stored["entries"].items() if _live(entry, now)}
        if texts or self._clears:
            entry: Entry = {
                "texts": texts,
                "agent": agent,
                "applies_to_source": self._applies_to and self._applies_to.strip(),
                "expires_at": expires_at,
                "order": max((other["order"] for other in entries.values()), default=0) + 1,
            }
            # A report that clears something amends the source's entry; any other replaces it.
            if self._clears and (old := entries.get(source)):
                kept = {key: text for key, text in old["texts"].items() if not key.startswith(self._clears)}
                entry["texts"] = kept | texts
                entry["agent"] = agent or old["agent"]
                entry["applies_to_source"] = entry["applies_to_source"] or old["applies_to_source"]
                if not texts and expires_at is None:
                    entry["expires_at"], entry["order"] = old["expires_at"], old["order"]
            entries[source] = entry

        seqs = stored["seqs"] if self._seq is None else stored["seqs"] | {source: self._seq}
        if max(len(seqs), len(entries)) > MAX_SOURCES:
            raise HerdrError("metadata_sequence_source_limit", f"a pane tracks at most {MAX_SOURCES} sources")
        return {"entries": entries, "tokens": tokens, "seqs": seqs}

    def _check(self, texts: dict[str, str]) -> None:
        for source in (self._source, self._applies_to):
            if source is not None and not METADATA_SOURCE.fullmatch(source.strip()):
                raise HerdrError("invalid_metadata_source", "a source is 1 to 80 of A-Z a-z 0-9 : . _ -")
        if len(self._tokens) > MAX_TOKENS_PER_REQUEST:
            raise HerdrError("invalid_metadata_token", f"at most {MAX_TOKENS_PER_REQUEST} tokens per report")
        if not all(map(TOKEN_KEY.fullmatch, self._tokens)):
            raise HerdrError("invalid_metadata_token", "a token's key is 1 to 32 of A-Z a-z 0-9 _ -")
        if self._ttl_ms is not None and not 1 <= self._ttl_ms <= MAX_TTL_MS:
            raise HerdrError("invalid_metadata_ttl", f"ttl_ms must be from 1 to {MAX_TTL_MS}")
        if any(key.startswith(LABEL) and key.removeprefix(LABEL) not in STATUSES for key in self._texts):
            raise HerdrError("invalid_state_label", f"a state label is for one of {', '.join(STATUSES)}")
        if any(key.startswith(self._clears) for key in self._texts):
            raise HerdrError("invalid_metadata_request", "cannot set and clear the same metadata field")
        if not (texts or self._tokens or self._clears):
            raise HerdrError("invalid_metadata_request", "missing metadata field to set or clear")


def _live(item: Entry | Token, now: float) -> bool:
    return item["expires_at"] is None or now < item["expires_at"]
