"""Failures meant for the user. Each message is one line that names the cause and the cure."""


class RoostError(Exception):
    """A failure to tell the user of, with the HTTP status that it is answered with."""

    status = 500


class Invalid(RoostError):
    status = 400


class Unauthorized(RoostError):
    status = 401


class Forbidden(RoostError):
    status = 403


class NotFound(RoostError):
    status = 404


class Elsewhere(NotFound):
    """The session runs on another machine, to which the server passes the request on."""

    def __init__(self, session: str, machine: str) -> None:
        super().__init__(f"Session {session} runs on another machine. Ask that machine.")
        self.session, self.machine = session, machine


class TooLate(RoostError):
    status = 408


class Conflict(RoostError):
    """The request is well formed, but not possible in the current state."""

    status = 409


class TooLarge(RoostError):
    status = 413


class TooMany(RoostError):
    status = 429


class Unavailable(RoostError):
    """Something Roost depends on does not answer."""

    status = 503


def for_status(status: int, message: str) -> RoostError:
    """The error that an HTTP status stands for."""
    kinds = {kind.status: kind for kind in RoostError.__subclasses__()}
    return kinds.get(status, RoostError)(message)
