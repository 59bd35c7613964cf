"""Checks that Pi and OpenCode have in common, beyond the contract."""

import io
import subprocess
from pathlib import Path

from PIL import Image

from roost.model.requests import Fork, NewMessage, SessionEdit
from tests.contract.further import statuses
from tests.contract.run import Run


def refusal(run, message):
    """Why this message fails."""
    sent = run.client.send(run.id, message)
    run.until(lambda: statuses(run) == ["failed"])
    problem = run.client.queue(run.id)[0].problem
    run.client.cancel(run.id, sent.id)
    return problem


def assert_takes_bare_images(run):
    """Two images with no text, sent in mid-turn. A model without sight refuses them."""
    Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), "PNG")
    files = [run.client.attach(run.id, name, picture.getvalue()) for name in ("a.png", "b.png")]
    run.hold_turn()
    run.client.send(run.id, NewMessage("", now=True, attachments=files))
    run.until(lambda: statuses(run) == ["accepted"])
    run.release()
    model = run.rest().model
    item = run.items("user")[-1]
    assert (item.text, len(item.attachments), len(run.subject.received_images(run))) == ("", 2, 2)
    run.client.edit(run.id, SessionEdit(model="mock/mock-blind"))
    assert "takes no images" in refusal(run, NewMessage("Look", attachments=files))
    run.client.edit(run.id, SessionEdit(model=model))


def make_repository(roost):
    commit = "git init -q && git -c user.name=A -c user.email=a@example.com commit -qm First --allow-empty"
    subprocess.run(commit, shell=True, cwd=roost.work, env=roost.env, check=True)


def assert_forks_elsewhere(run):
    """A fork at a message runs its commands in its own worktree."""
    roost, (kept, dropped) = run.roost, (run.word(), run.word())
    for word in (kept, dropped):
        run.ask(run.subject.say(word))
    fork = Run(roost, run.subject)
    fork.id = run.client.fork(run.id, Fork(roost.env, at=run.items("user")[-1].id, worktree=True)).id
    fork.rest()
    folder = Path(fork.ask(run.subject.command("echo > made")).cwd)
    assert (folder / "made").exists() and not (roost.work / "made").exists()
    assert kept in run.subject.received(fork) and dropped not in run.subject.received(fork)
    fork.finish(keep=False)
