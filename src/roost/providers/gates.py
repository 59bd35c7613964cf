"""An agent's permission modes, ranked so that they can be compared with another agent's."""

from typing import NamedTuple

from roost.model.directing import Access


class Gate(NamedTuple):
    """What a permission mode allows, and how the agent is started in it."""

    access: Access
    args: str = ""
    """The arguments that start the agent in this mode, whatever its settings say. Spaces part them.

    They may be empty only for an agent that always starts in the first of its gates, and can be switched.
    """
