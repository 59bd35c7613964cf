"""The chats inside VS Code and its forks, reached through the IDE's debug port.

`watcher` keeps a connection to each port that `discovery` finds or the user names, and a `Window` for
each workbench behind it. A window runs one `Channel` for each place where there is chat:

- `vscode`: VS Code's live chat model;
- `extensions`: the messages between an extension and its webview;
- `selectors`: the DOM, as a data profile describes it, with the transcript from disk where there is one.

A channel's script, from `web/injected/`, says when something has changed, and checks every command against
the page as it is at that instant. Each `Chat` that it reads is one session, kept by a `ChatDriver`.
`window` and the channels are imported only once there is an IDE.
"""

from collections.abc import Mapping

from roost.model.health import Check
from roost.model.provider import ProviderInfo
from roost.model.session import Session
from roost.providers.base import Directory, Provider
from roost.providers.ide import catalog
from roost.providers.ide.watcher import Watcher

WATCHER = Watcher()


class InIde(Provider):
    """The provider for one kind of chat in an IDE, whose sessions are found and not started."""

    def __init__(self, info: ProviderInfo) -> None:
        self.info = info
        self.agent = catalog.AGENTS.get(info.name)

    async def watch(self, directory: Directory) -> None:
        WATCHER.directories[self.info.name] = directory
        if self.info is catalog.VSCODE:  # one watcher serves them all
            await WATCHER.run()

    async def reopen(self, session: Session) -> None:
        await WATCHER.reopen(session)

    async def checks(self, env: Mapping[str, str]) -> list[Check]:
        from roost.providers.ide.selectors import profile

        folder = WATCHER.directories[self.info.name].folder
        return profile.checks(self.info.name, folder) + await WATCHER.checks(self.info)


_INFOS = {info.name: info for info in [*(app.info for app in catalog.APPS), *catalog.EXTENSIONS.values()]}
PROVIDERS = [InIde(info) for info in _INFOS.values()]
