"""Changes to how the user arranged their sessions."""

import time
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from roost.model import limits
from roost.model.attention import long_running_from
from roost.model.errors import Conflict, Invalid, TooLarge
from roost.model.events import MarksChanged, WorkspaceChanged
from roost.model.requests import MarksEdit, WorkspaceEdit
from roost.model.session import Session
from roost.model.workspace import Marks, Settings, Workspace
from roost.store.log import Log

_YEAR_MINUTES = 365 * 24 * 60


def edit_workspace(log: Log, edit: WorkspaceEdit) -> Workspace:
    earlier, changes = log.tables.workspace(), _given(edit)
    if edit.settings:
        changes["settings"] = replace(earlier.settings, **_given(edit.settings))
        _check(changes["settings"])
    workspace = replace(earlier, **changes)
    log.commit(WorkspaceChanged(workspace))
    return workspace


def edit_marks(log: Log, session: Session, edit: MarksEdit) -> Marks:
    if edit.draft and len(edit.draft.encode()) > 4 * limits.MESSAGE_BYTES:
        raise TooLarge("The draft is too long to keep. Attach it as a file instead.")
    changes = _given(edit)
    if (read := changes.pop("read", None)) is not None:
        changes["read_at"] = _latest_news(session, log.tables.workspace().settings) if read else 0.0
    earlier = log.tables.marks(session.id)
    replaces = changes.pop("draft_version", None)
    if replaces is not None and edit.draft is None:
        raise Invalid("`draft_version` says what a `draft` replaces. Give both, or neither.")
    if replaces not in (None, earlier.draft_version):
        raise Conflict("The draft has changed since that version. Read it again, and keep what it holds.")
    # Even a save of the same text takes a version, so that an earlier save still on its way is refused.
    if replaces is not None or edit.draft not in (None, earlier.draft):
        changes["draft_version"] = earlier.draft_version + 1
    marks = replace(earlier, **changes)
    if marks != earlier:
        log.commit(MarksChanged(marks))
    return marks


def join_marks(log: Log, session_id: str, earlier_id: str) -> None:
    """Give a session the draft and the muting of the earlier one that it takes over."""
    own, earlier = log.tables.marks(session_id), log.tables.marks(earlier_id)
    draft = "\n\n".join(dict.fromkeys(filter(None, (earlier.draft, own.draft))))
    version = own.draft_version + (draft != own.draft)
    joined = replace(own, draft=draft, draft_version=version, muted=own.muted or earlier.muted)
    if joined != own:
        log.append(MarksChanged(joined))


def _latest_news(session: Session, settings: Settings) -> float:
    """When a session last had news, by its own times: another machine's clock may differ from this one's."""
    long_since = long_running_from(session, settings) or 0.0
    return max(
        session.state_since,
        session.completed_at or 0.0,
        session.failure.at if session.failure else 0.0,
        long_since if long_since <= time.time() else 0.0,
    )


def _given(edit: object) -> dict[str, Any]:
    return {name: value for name, value in vars(edit).items() if value is not None}


def _check(settings: Settings) -> None:
    if not 0 < settings.long_running_minutes <= _YEAR_MINUTES:
        raise Invalid("The long-running threshold must be above 0 minutes and at most a year.")
    if not 0 <= settings.retention_days <= 36500:
        raise Invalid("Retention must be between 0 and 36500 days. Use 0 to keep everything.")
    try:
        address = urlsplit(settings.webhook_url)
    except ValueError as error:
        raise Invalid(f"The webhook is not an address ({error}). Correct it, or leave it empty.") from error
    if settings.webhook_url and not (address.scheme in ("http", "https") and address.hostname):
        raise Invalid("The webhook must begin with http:// or https://. Correct it, or leave it empty.")
