"""Plan mode and Codex's permission levels, as the `modes` of a session.

`default` has the permissions that Codex was started with, and `plan` keeps those that are set. The other
modes are the entries of its `/permissions` menu, under their labels there.
"""

from typing import Any, NamedTuple

from roost.model.session import Session, Setting
from roost.providers.fields import object_in, text_in
from roost.providers.gates import Gate


class Level(NamedTuple):
    """A built-in level of permissions, with the settings that it stands for."""

    label: str
    profile: str
    sandbox: str
    policy: str = "on-request"
    reviewer: str = "user"


LEVELS = {
    "read-only": Level("Read Only", ":read-only", "readOnly"),
    "workspace": Level("Ask for approval", ":workspace", "workspaceWrite"),
    "auto-review": Level("Approve for me", ":workspace", "workspaceWrite", reviewer="auto_review"),
    "full-access": Level("Full Access", ":danger-full-access", "dangerFullAccess", "never"),
}
PLAN = Setting("plan", "Plan")
CUSTOM = Setting("custom", "Custom permissions")
BUILT_IN = [Setting("default", "Default"), PLAN, *(Setting(mode, it.label) for mode, it in LEVELS.items())]

_REVIEWER = "--config approvals_reviewer=user"
_ASKING = f"--ask-for-approval on-request {_REVIEWER}"
_CONFINED = (
    "--config sandbox_workspace_write.network_access=false --config sandbox_workspace_write.writable_roots=[]"
)
GATES = {
    "read-only": Gate("ask", f"--sandbox read-only {_ASKING}"),
    "workspace": Gate("sandbox", f"--sandbox workspace-write {_ASKING} {_CONFINED}"),
    "auto-review": Gate("auto", f"--approve-for-me {_CONFINED}"),
    "full-access": Gate("full", f"--sandbox danger-full-access --ask-for-approval never {_REVIEWER}"),
}

_OWN = "profile:"  # begins the mode of a permission profile from the user's settings


def default_for(level: Setting | Level) -> Setting:
    """The mode `default` of a session that started at this level."""
    return Setting("default", f"Default ({level.label})")


def gate_of(session: Session, mode: str) -> Gate | None:
    if mode == "default":
        mode = next((name for name, level in LEVELS.items() if default_for(level) in session.modes), mode)
    return GATES.get(mode)


def levels_of(profiles: list[str]) -> list[Setting]:
    """The levels that these permission profiles allow."""
    built_in = [Setting(mode, level.label) for mode, level in LEVELS.items() if level.profile in profiles]
    return built_in + [Setting(_OWN + name, name) for name in profiles if not name.startswith(":")]


def permissions_in(told: dict[str, Any]) -> dict[str, Any]:
    """The arguments that would set these permissions again."""
    profile = text_in(object_in(told.get("activePermissionProfile")).get("id"))
    sandbox = object_in(told.get("sandboxPolicy") or told.get("sandbox"))
    access = {"permissions": profile} if profile else {"sandboxPolicy": sandbox}
    return {**access, **{key: told.get(key) for key in ("approvalPolicy", "approvalsReviewer")}}


def level_of(permissions: dict[str, Any]) -> Setting:
    profile, sandbox = text_in(permissions.get("permissions")), object_in(permissions.get("sandboxPolicy"))
    if profile and not profile.startswith(":"):
        return Setting(_OWN + profile, profile)
    asking = permissions["approvalPolicy"], permissions["approvalsReviewer"]
    for mode, level in LEVELS.items():
        is_plain = sandbox.get("type") == level.sandbox and not sandbox.get("networkAccess")
        if (is_plain or profile == level.profile) and asking == (level.policy, level.reviewer):
            return Setting(mode, level.label)
    return CUSTOM
