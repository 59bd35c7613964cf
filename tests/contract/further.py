"""Steps for a provider's own tests, beyond the contract."""

from roost.model.requests import NewMessage


def enter(run, text):
    """Type a line at the agent's terminal, and submit it."""
    before = run.client.screen(run.id).count(text)
    run.roost.type(run.id, f"\x1b[200~{text}\x1b[201~")
    run.until(lambda: run.client.screen(run.id).count(text) > before)
    run.roost.type(run.id, "\r")


def steer(run, text):
    """Send now into a held turn, and wait until the agent has taken it."""
    message = run.send(NewMessage(text, now=True))
    run.until(lambda: statuses(run) == ["accepted"])
    return message


def statuses(run):
    return [message.status for message in run.client.queue(run.id)]


def chat(items):
    return [(item.id, item.kind, item.text, item.tool and item.tool.status) for item in items]


def read_history(history, location):
    """A conversation's items in their last form, and its facts."""
    batches = list(history.read(str(location), None))
    return list({item.id: item for batch in batches for item in batch.items}.values()), batches[-1].facts


def wrap(roost, command, script):
    """An environment in which `command` is this shell script."""
    folder = roost.folder / f"wrappers-{len(list(roost.folder.glob('wrappers-*')))}"
    folder.mkdir()
    (folder / command).write_text(f"#!/bin/sh\n{script}\n")
    (folder / command).chmod(0o755)
    return roost.env | {"PATH": f"{folder}:{roost.env['PATH']}"}
