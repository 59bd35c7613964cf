"""A scripted stand-in for an agent, to try Roost with no agent and no key.

The program is the `agent` package. It is packed into the runtime's folder and run by the base
interpreter, so that it outlives an upgrade, and it reaches Roost only through the bridge.
"""

import zipapp
from pathlib import Path

from roost.model.provider import ProviderInfo
from roost.model.session import Setting
from roost.providers.base import CHAT, EXTRAS, HOSTED, Launch
from roost.providers.bridge import Bridge, bridged
from roost.providers.demo.agent import stage
from roost.providers.gates import Gate
from roost.system.python import base_interpreter
from roost.terminal.spec import Spec

_GATES = {"ask": Gate("ask"), "auto": Gate("full")}


def command(folder: Path) -> list[str]:
    """Pack the agent into a folder, and give the command that runs it."""
    archive = folder.absolute() / "demo.pyz"
    zipapp.create_archive(
        Path(__file__).parent,
        archive,
        main="agent.main:main",
        filter=lambda path: path.parts[0] == "agent" and path.suffix == ".py",
    )
    return [base_interpreter(), "-I", "-S", "-X", "utf8", str(archive)]


class Demo(Bridge):
    info = ProviderInfo(
        name="demo",
        title="Demo",
        description="A scripted stand-in: try Roost with no agent and no key",
        capabilities=[*CHAT, *EXTRAS, "resume", "fork", "fork_at", *HOSTED],
        support="verified",
        notes=["Its replies are scripted. It runs no command and changes no file of yours."],
    )
    models = tuple(Setting(*each) for each in stage.MODELS.items())
    modes = tuple(Setting(*each) for each in stage.MODES.items())
    gates = _GATES

    def plan(self, launch: Launch) -> Spec:
        fork = ["--fork", launch.before.id if launch.before else ""] if launch.fork else []
        return bridged([*command(launch.folder.path), *fork], launch)


PROVIDERS = [Demo()]
