"""Herdr's agent-state protocol, usable alone: it needs only the standard library.

`Reporter` and `AsyncReporter`, the public interface, tell the Herdr pane that a program runs in what
that program is doing. A call only notes the wanted state (`reporter`). One thread brings the pane up
to date (`sender`), numbering its reports from a mark that all instances in the pane share (`claim`).

Roost itself also uses the two other ends, which this import does not load: `receiver` (with `fields`
and `metadata`) accepts reports and does no I/O, and `client` reads and drives a Herdr server's panes.
"""

from roost.herdr.reporter import AsyncReporter, Reporter

__all__ = ["AsyncReporter", "Reporter"]
