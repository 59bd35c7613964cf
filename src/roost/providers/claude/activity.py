"""Claude Code's state, from OSC 7501 and its status file."""

from dataclasses import dataclass
from pathlib import Path

from roost.model.session import State
from roost.model.transitions import Source
from roost.providers.base import state_of
from roost.providers.claude import files, screen
from roost.terminal.runtime import Runtime
from roost.terminal.status import Status

_PICKER = "dialog open"


@dataclass
class Activity:
    state: State | None
    source: Source
    label: str | None = None


class ActivityReader:
    def __init__(self, runtime: Runtime, config: Path) -> None:
        self.process: files.ProcessStatus | None = None
        self._runtime = runtime
        self._config = config
        self._path = config / "sessions" / f"{runtime.pid}.json"

    def blocked_agents(self) -> set[str]:
        return {key for key, status in self._runtime.progress.statuses.items() if self._is_dialog(status)}

    def read(self, native_id: str | None) -> Activity:
        self._read_status_file(native_id)
        statuses, process = self._runtime.progress.statuses, self.process
        if blocked := next(filter(self._is_dialog, statuses.values()), None):
            return Activity("blocked", "osc7501", blocked.message or None)
        own = statuses.get("")
        # The file trails OSC 7501, so while that speaks the file is believed only about pickers.
        if process and process.state == "blocked" and (own is None or process.waiting_for == _PICKER):
            return Activity("blocked", "status_file", process.waiting_for or None)
        if own:
            return Activity("idle" if own.kind == "auth" else state_of(own), "osc7501")
        if process and process.state:
            return Activity(process.state, "status_file")
        at_start_up_menu = native_id is None and screen.offers_choice(self._runtime.screen)
        return Activity("blocked" if at_start_up_menu else None, "screen")

    def _is_dialog(self, status: Status) -> bool:
        """An expired login is reported as blocked, but the input box stays: it is a turn that failed."""
        is_failure = status.kind == "auth" and screen.draft(self._runtime.screen) is not None
        return status.state == "blocked" and not is_failure

    def _read_status_file(self, native_id: str | None) -> None:
        status = files.read_status(self._path)
        if (
            status is None and self.process is None and native_id
        ):  # `claude` may be a wrapper, with its own pid
            status = max(
                (other for other in files.statuses(self._config) if other.native_id == native_id),
                key=lambda other: other.started_at,
                default=None,
            )
            self._path = self._path.with_name(f"{status.pid}.json") if status else self._path
        self.process = status or self.process  # a failed read has met the file half written
