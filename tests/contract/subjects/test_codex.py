import pytest

from tests.contract.subject import Subject

pytestmark = pytest.mark.slow


class TestCodex(Subject):
    provider = "codex"
    tool = "exec_command"
    allow_keys, deny_keys, dialog = "y", "\x1b", "Would you like to run"
    model, mode = "gpt-5.5", "plan"
    settings = ".codex/config.toml"

    def submit(self, run, word):
        """Quick keys count as a paste, and so does an Enter soon after them, unless another key ends it."""
        run.roost.type(run.id, "\x1b[F\r")
