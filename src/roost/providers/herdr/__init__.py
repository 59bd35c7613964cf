"""The agents in a Herdr server's panes, as sessions.

`servers` finds each server and keeps its panes listed (`listing`). Herdr tells the state; the chat is
the transcript that the pane names, read by that agent's own provider (`conversation`). The session then
belongs to that provider, so it is the one that history has, and can be resumed once the pane has closed.
`driver` joins the two, and `terminal` lets the composer type into a pane.
"""

from roost.model.provider import ProviderInfo
from roost.providers.base import Directory, Provider


class Herdr(Provider):
    info = ProviderInfo(
        name="herdr",
        title="Herdr",
        description="The agents in Herdr's panes on this machine",
        capabilities=["send", "screen"],
        support="verified",
        tested_version="0.8.2",
        launchable=False,
        notes=[
            "The state is Herdr's own, which it reads from the screen for some agents.",
            "Chat and sending need Herdr's integration for the agent. Dialogs are answered in the pane.",
            "Only Claude Code and Pi take messages. Other agents' panes are watch-only.",
            "Tried on a real server on Linux with Claude Code, Pi and OpenCode. CI uses a stand-in server.",
        ],
    )

    async def watch(self, directory: Directory) -> None:
        from roost.providers.herdr.servers import follow_servers

        await follow_servers(directory, self.info)


PROVIDERS = [Herdr()]
