"""What the tests of sessions share."""

import psutil

from roost.model.message import Attachment


def files_holding(folder, text):
    """The files below a folder whose bytes hold this text, be it in a free page or a journal."""
    found = []
    for path in folder.rglob("*"):
        try:
            if path.is_file() and text.encode() in path.read_bytes():
                found.append(str(path.relative_to(folder)))
        except FileNotFoundError:
            pass
    return found


def upload(roost, session, name="notes.txt"):
    return roost.client.call(Attachment, "POST", f"sessions/{session}/attachments", b"notes", name=name)


def real_program(pid):
    """The process that does the work: the one under a launcher, or else the hosted one itself."""
    hosted = psutil.Process(pid)
    on_its_terminal = [p for p in hosted.children(recursive=True) if p.terminal() == hosted.terminal()]
    return max([hosted, *on_its_terminal], key=lambda process: process.memory_info().rss)
