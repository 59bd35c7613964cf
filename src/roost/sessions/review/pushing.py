"""The job that pushes a checkout's branch, never by force, and opens a pull request for it."""

import re
import shutil
from urllib.parse import quote, urlencode

from roost.model.errors import Conflict
from roost.model.landing import Outcome
from roost.sessions.review.git import Git
from roost.sessions.review.job import Refused, act, hooks_folder
from roost.sessions.review.origin import Origin
from roost.sessions.review.repository import commit_of, current_branch, uncommitted

_PULL_REQUEST = re.compile(r"https?://\S+/pull/\d+")
_WEB_REMOTE = re.compile(r"(https?://)(?:[^/]*@)?([^/]+)/(.+)")
_SSH_REMOTE = re.compile(r"(?:ssh|git)://(?:[^/]*@)?([^/:]+)(?::\d+)?/(.+)|(?:[^/]*@)?([^/:]+):(?!//)/?(.+)")


def remote_of(git: Git, branch: str, parent: str | None) -> str | None:
    """Where the branch is pushed to: as git would choose, or else where its parent goes."""
    keys = [f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote"]
    keys += [f"branch.{parent}.pushRemote", f"branch.{parent}.remote"] if parent else []
    remotes = git.line("remote").split()
    wanted = [
        *(git.optional("config", key) for key in keys),
        "origin",
        *(remotes if len(remotes) == 1 else ()),
    ]
    return next((name for name in wanted if name in remotes), None)


def push(git: Git, pull_request: bool) -> Outcome:
    branch, origin, tip = current_branch(git), Origin.read(git), commit_of(git, "HEAD")
    if not (branch and tip):
        raise Conflict("Its checkout is on no branch with a commit, so there is nothing to push.")
    base = origin.parent if origin else None
    remote = remote_of(git, branch, base)
    if remote is None:
        raise Conflict("Its repository has no remote to push to. Add one with `git remote add origin URL`.")
    if origin and tip == origin.commit:
        return Outcome("nothing", "There is no commit to push. Commit the work first.")
    options = [] if git.optional("config", f"branch.{branch}.merge") else ["--set-upstream"]
    if not git.optional("config", "push.recurseSubmodules"):
        options.append("--recurse-submodules=check")
    hooked = git.configured({"core.hooksPath": str(hooks_folder(git))}) if origin else git
    try:
        output = act(hooked, "push", *options, "--", remote, f"refs/heads/{branch}:refs/heads/{branch}")
    except Refused as refusal:
        return Outcome(
            "failed", "Nothing was pushed: git, a hook or the remote refused.", output=str(refusal)
        )
    if origin and not git.line("for-each-ref", "--count=1", "--contains", tip, "refs/remotes"):
        # A clone of one branch, as a shallow one is, keeps no note of the others that it pushes.
        git.optional("update-ref", f"refs/remotes/{remote}/{branch}", tip)
    text = f"Pushed {branch} to {remote}."
    if origin and uncommitted(git):
        text = f"Pushed {branch} to {remote}, without the changes that are not committed."
    outcome = Outcome("done", text, [], output, tip)
    default = (git.optional("symbolic-ref", f"refs/remotes/{remote}/HEAD") or "").split("/", 3)[-1]
    if branch not in ((base,) if origin else (default,) if default else ("main", "master")):
        outcome.url = compare_link(git.optional("config", f"remote.{remote}.url") or "", base, branch)
        outcome.url = outcome.url or compare_link(git.line("remote", "get-url", "--", remote), base, branch)
        if pull_request:
            _open_pull_request(git, outcome, base, branch)
    return outcome


def _open_pull_request(git: Git, outcome: Outcome, base: str | None, branch: str) -> None:
    """Open a pull request with `gh`, and put its address into the outcome, or else what `gh` said."""
    if not (gh := shutil.which("gh", path=git.env.get("PATH"))):
        return
    options = ["--base", base] if base else []
    if len(git.line("remote").split()) == 1:  # with several, `gh` finds the fork by the branch's upstream
        options += ["--head", branch]
    try:
        said = act(git, "pr", "create", "--fill", *options, program=gh)
    except Refused as refusal:
        said = str(refusal)  # which names a pull request that is open already
    if found := _PULL_REQUEST.findall(said):
        outcome.url = found[-1]
    else:
        outcome.output += f"\ngh: {said}"


def compare_link(remote: str, base: str | None, branch: str) -> str | None:
    """The page that opens a pull request, without any credentials in the remote's address."""
    if web := _WEB_REMOTE.fullmatch(remote):
        scheme, host, path = web.groups()
    elif ssh := _SSH_REMOTE.fullmatch(remote):
        scheme, (host, path) = "https://", filter(None, ssh.groups())
    else:
        return None
    if re.fullmatch(r"(ssh\.)?github\.com(-.*)?", host):  # its other port, or an alias for a second account
        host = "github.com"
    project = f"{scheme}{host}/{path.rstrip('/').removesuffix('.git')}"
    if "gitlab" in host:
        fields = {"merge_request[source_branch]": branch, "merge_request[target_branch]": base}
        return f"{project}/-/merge_requests/new?{urlencode({k: v for k, v in fields.items() if v})}"
    if host == "bitbucket.org":
        return (
            f"{project}/pull-requests/new?{urlencode({'source': branch} | ({'dest': base} if base else {}))}"
        )
    return f"{project}/compare/{quote(f'{base}...{branch}' if base else branch)}?expand=1"
