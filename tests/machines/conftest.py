import pytest

from tests.machines.simulated import Simulated


@pytest.fixture
async def simulate(tmp_path):
    """Makes a machine in this process. The same `file` again is that machine, restarted."""
    made = []

    def simulate(name, machine_id=None, file=None):
        made.append(Simulated(tmp_path / f"{file or name}.db", name, machine_id))
        return made[-1]

    yield simulate
    for machine in made:
        await machine.close()
