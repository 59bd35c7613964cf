"""A fork at an earlier message. Pi forks only whole files, so it is given one that ends there."""

from pathlib import Path

from roost.model import wire
from roost.model.errors import Conflict
from roost.providers.transcript import records
from roost.system.files import write_private


def copy_before(source: Path, entry_id: str, target: Path) -> None:
    """Write the header and the entry's ancestors. Other branches stay out: Pi goes on from a file's end."""
    with source.open("rb") as file:
        header, *rest = [record for record in records(file) if record] or [{}]
    entries = {record.get("id"): record for record in rest}
    if (entry := entries.get(entry_id)) is None:
        raise Conflict("The agent keeps no record of that command. Choose a message.")
    ancestors = []
    while entry := entries.pop(entry.get("parentId"), None):
        ancestors.append(entry)
    write_private(target, b"".join(wire.encode(record) + b"\n" for record in [header, *reversed(ancestors)]))
