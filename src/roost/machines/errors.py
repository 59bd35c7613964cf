"""How a link to another machine fails."""

from roost.model.errors import Unavailable


class LinkError(Unavailable):
    """A link has failed, or cannot be made."""

    def __init__(self, message: str, *, final: bool = False) -> None:
        super().__init__(message)
        self.final = final
        """Trying again will not help."""


def garbled(what: str) -> LinkError:
    return LinkError(f"It sent {what}. Install the same version of Roost on both machines.", final=True)
