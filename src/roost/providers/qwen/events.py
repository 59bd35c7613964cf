"""What Qwen Code writes to its `--json-file`: what the transcript tells late, or not at all."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from roost.model.item import Item
from roost.providers.transcript import Reader


@dataclass
class News:
    """One thing that the events have told, for the driver to act on."""

    kind: Literal["conversation", "prompt", "assistant", "thinking", "end", "read"]
    """`assistant` and `thinking`: more of a response. `read`: it has read its input up to this token."""
    text: str = ""
    response: str = ""


@dataclass
class Events(Reader):
    """Reads the file of events. It gives no items, only `news` and the open `requests`."""

    requests: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The calls that wait for approval, by the id that answers each. Its dialog is that of the first."""
    response: str = ""
    """The id of the one that is being streamed."""
    news: list[News] = field(default_factory=list)
    """Since the driver last took it."""

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return False

    def read(self, record: dict[str, Any]) -> Iterable[Item]:
        if isinstance(native_id := record.get("session_id"), str) and native_id != self.facts.native_id:
            self.facts.native_id = native_id
            self.news.append(News("conversation", native_id))
        match record.get("event") or record:
            case {"subtype": "session_start", "data": {"cwd": str(cwd)}}:
                self.facts.cwd = cwd
            case {"type": "user", "message": {"content": [{"text": str(text)}, *_]}}:
                self.news.append(News("prompt", text))
            case {"type": "message_start", "message": {"id": str(response)}}:
                self.response = response
            case {"delta": {"text": str(text)}}:
                self.news.append(News("assistant", text, self.response))
            case {"delta": {"thinking": str(text)}}:
                self.news.append(News("thinking", text, self.response))
            case {"type": "message_stop"}:
                self.news.append(News("end", response=self.response))
                self.response = ""
            case {"request_id": str(request), "request": {"subtype": "can_use_tool"} as call}:
                self.requests[request] = call
            case {"type": "control_response", "response": {"request_id": str(request)}}:
                if self.requests.pop(request, None) is None:
                    self.news.append(News("read", request))
        return ()
