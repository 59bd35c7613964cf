"""Checks of the set-up."""

from roost import __version__
from roost.model.health import Check, Checkup
from roost.model.requests import Launch
from roost.server.context import TheDaemon
from roost.server.routing import api_router
from roost.sessions import doctor
from roost.system.health import local_checks

router = api_router("doctor")


@router.post("/doctor")
async def run_doctor(daemon: TheDaemon, launch: Launch | None = None) -> Checkup:
    """Checks the daemon's set-up and each installed agent.

    Agents are asked for their version in the given environment, or else the login shell's.
    """
    login = await daemon.login.get(fresh=True)
    env = launch.env if launch and launch.env is not None else login
    return Checkup(
        __version__,
        local_checks(daemon.home)
        + doctor.of_storage(daemon.log.storage)
        + daemon.wakefulness.checks()
        + await doctor.examine(daemon.providers, env, login),
    )


@router.delete("/doctor/recovery", status_code=204)
async def dismiss_recovery(daemon: TheDaemon) -> None:
    """Ends the notice that the database was rebuilt, in every dashboard and in `roost doctor`."""
    daemon.log.dismiss_recovery()


@router.get("/providers/problems")
async def list_provider_problems(daemon: TheDaemon) -> list[Check]:
    """The provider files and plug-ins that did not load."""
    daemon.providers.refresh()
    return daemon.providers.problems
