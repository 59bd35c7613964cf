"""The bridge: JSON lines on a Unix socket, through which any agent can be watched and driven.

The socket is a channel of the holder, so an agent connects once and never notices the daemon
restarting. `protocol` is what it may write; `driver` turns that into reports, and commands into
requests that each get one result. Everything that arrives is untrusted. See docs/bridge.md.
"""

from roost.model.errors import Invalid
from roost.model.provider import ProviderInfo
from roost.providers.base import CHAT, EXTRAS, HOSTED, Launch, Provider
from roost.providers.base import HostedDriver as HostedDriver
from roost.providers.bridge.driver import CHANNEL, BridgeDriver
from roost.providers.reporter import Reporter as Reporter
from roost.terminal.runtime import Runtime as Runtime
from roost.terminal.spec import Channel, Spec


def bridged(argv: list[str], launch: Launch) -> Spec:
    """Run a program with a bridge to connect to."""
    env = launch.env | {"ROOST_BRIDGE_SOCKET": launch.folder.socket_path(CHANNEL)}
    if launch.resume:
        env["ROOST_BRIDGE_RESUME"] = launch.resume
    return Spec(argv, launch.cwd, env, channels=[Channel(CHANNEL)])


class Bridge(Provider):
    info = ProviderInfo(
        name="bridge",
        title="Bridge agent",
        description="Your own agent, speaking Roost's bridge protocol",
        capabilities=[*CHAT, *EXTRAS, "resume", *HOSTED],
        support="verified",
        takes_command=True,
        notes=["A session has only the controls that its agent announces."],
    )
    driver_type = BridgeDriver

    def plan(self, launch: Launch) -> Spec:
        if not launch.args:
            raise Invalid("No program is named. Give its command: roost new bridge -- COMMAND")
        return bridged(launch.args, launch)


PROVIDERS = [Bridge()]
