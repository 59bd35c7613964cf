"""Checks of the set-up."""

from fastapi import APIRouter

from roost import __version__
from roost.model.health import Check, Checkup
from roost.model.requests import Launch
from roost.providers import doctor
from roost.server.context import TheCore
from roost.system.health import local_checks

router = APIRouter(tags=["doctor"])


@router.post("/doctor")
async def run_doctor(core: TheCore, launch: Launch | None = None) -> Checkup:
    """Asks each installed agent for its version, in the given environment or else the login shell's."""
    login = await core.supervisor.login.get(fresh=True)
    env = launch.env if launch and launch.env is not None else login
    return Checkup(__version__, local_checks(core.home) + await doctor.examine(core.providers, env, login))


@router.get("/providers/problems")
async def list_provider_problems(core: TheCore) -> list[Check]:
    """The provider files and plug-ins that did not load."""
    core.providers.refresh()
    return core.providers.problems
