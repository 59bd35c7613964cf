from tests.contract.subject import Subject

PROGRAM = r"""
state() { printf '\033]7501;state=%s\007' "$1"; }
state idle
while read -r line; do state working; echo "$line" >> received; state done; done
"""


class TestShell(Subject):
    """A program that reports its state through OSC 7501, and writes down each line that it reads."""

    provider = "shell"
    args = ("sh", "-c", PROGRAM)
    replies = False

    def say(self, text):
        return text

    def submit(self, run, word):
        super().submit(run, word)
        run.until(lambda: word in self.received(run))

    def received(self, run):
        path = run.roost.work / "received"
        return path.read_text() if path.exists() else ""
