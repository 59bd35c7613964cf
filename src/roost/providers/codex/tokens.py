"""The responses that a rollout records."""

from dataclasses import dataclass, field
from typing import Any

from roost.model.usage import Tokens
from roost.providers.fields import number_in, object_in, text_in
from roost.providers.transcript import Reader

_COUNTS = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")


@dataclass(slots=True)
class Meter:
    """Takes the tokens of each response from a rollout.

    Codex writes a `token_usage_record` for each response. An older one has only a running total.
    """

    has_records: bool = False
    total: Tokens = field(default_factory=Tokens)
    origin: str = ""
    """The thread of the last header. An older fork repeats its parent's, with all its records."""
    turn: str = ""
    speed: str = ""

    def read(self, reader: Reader, kind: str, payload: dict[str, Any]) -> None:
        own = reader.facts.native_id or ""
        if kind == "session_meta":
            self.origin = text_in(payload.get("forked_from_id") or payload.get("id"))
        elif kind == "turn_context":
            self.turn, self.speed = text_in(payload.get("turn_id")), text_in(payload.get("service_tier"))
        elif kind == "token_usage_record":
            self.has_records = True
            name = text_in(payload.get("response_id")) or f"{payload.get('turn_id')}:{reader.at}"
            model, tokens = text_in(payload.get("model")) or reader.facts.model, _tokens(payload.get("usage"))
            reader.count_tokens(
                name, model, tokens, inherited=payload.get("thread_id", own) != own, speed=self.speed
            )
        elif payload.get("type") == "token_count" and not self.has_records:
            info = object_in(payload.get("info"))
            total, last = _tokens(info.get("total_token_usage")), _tokens(info.get("last_token_usage"))
            if total.prompt and total != self.total:  # it is repeated with each change of a plan's limits
                if not last.prompt:
                    last = total - self.total if total.prompt > self.total.prompt else total
                is_copy = self.origin != own and "" < self.turn < own  # ids sort by time
                name = f"{self.origin}:{total.prompt}:{total.cache_read}:{total.output}"
                reader.count_tokens(name, reader.facts.model, last, inherited=is_copy, speed=self.speed)
                self.total = total


def _tokens(usage: object) -> Tokens:
    given, output, read, written = map(number_in, map(object_in(usage).get, _COUNTS))
    return Tokens(max(given - read - written, 0), output, read, written)
