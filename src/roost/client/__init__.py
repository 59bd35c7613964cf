"""A typed client of the public API.

    from roost.client import Client

    roost = Client.local()
    for session in roost.sessions():
        print(session.name, session.state)

Failures are raised as the `RoostError` kinds of `roost.model.errors`.
"""

from roost.client.api import Client

__all__ = ["Client"]
