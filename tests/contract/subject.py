"""The contract that every provider keeps, and what a provider's subject tells it.

A subject is a `Test...` subclass of `Subject`, alone in its file `subjects/test_NAME.py`. It gets each
scenario that its provider's declared capabilities allow, all on one daemon and one agent process.
The defaults suit a real agent on the scripted model; such a subject carries `pytest.mark.slow`.
"""

import base64
import socket

import pytest

from roost.providers import registry
from tests.contract import features
from tests.contract.run import Run
from tests.contract.scenarios import SCENARIOS
from tests.rig import agent_home, scripted_model
from tests.rig.roost import PATH, Roost

_TRAITS = ("replies", "streams", "thinks", "counts_usage", "stalls", "project_commands")


class Subject:
    provider: str
    args = ()
    presets = ()
    """Providers that are only a name for this one with these arguments."""
    tool: str
    """The real name of the tool that runs a command."""
    allow_keys: str
    deny_keys: str
    """What answers a tool's approval in the agent's terminal."""
    dialog: str
    """Text on the screen once that dialog takes keys."""
    model: str
    mode: str
    """A model and a mode other than those that the agent starts with."""
    settings = None
    """The user's settings file, below the home folder, which no change of model or mode may touch."""

    built_in_command = "compact"
    command_file: str
    """Where a project keeps its command `errand`: Markdown, with a `description` in its front matter."""

    # What the agent's channels cannot tell is switched off here, and belongs in the provider's notes.
    replies = True
    """Whether the chat shows the agent's side at all."""
    streams = True
    thinks = True
    counts_usage = True
    stalls = True
    project_commands = True
    asks_for_any_command = False
    """Whether no setting lets `command` run unasked while `guarded` asks."""
    image_size = (64, 48)
    """That of an image which the agent passes on as it is."""
    context_used = range(150, 193)
    """What the context meter may show after a request that the model counts as 150 tokens in and 42 out."""

    def prepare(self, roost):
        """Change the scratch home or `roost.env`, before the first launch."""

    def add_command(self, roost, description, text):
        """Give the project the command `errand`, which tells the model `text`. Called before any launch."""
        (path := roost.work / self.command_file).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"---\nname: errand\ndescription: {description}\n---\n{text}\n")

    def raise_dialog(self, run):
        """Start a session that waits at a dialog of the agent's own, such as for trust. Gives its id."""
        raise NotImplementedError

    def wait_for_dialog(self, run):
        run.roost.wait_for_screen(run.id, self.dialog)

    # The messages that make the agent do something

    def say(self, text):
        return f"@@say {text}"

    def carry(self, text):
        """A message that contains `text`, with any short reply."""
        return text

    def think(self, text):
        return f"@@think {text} @@say Thought."

    def hold(self, gate):
        """Streams `line-00` to `line-02`, and `Released.` once the file `gate` exists."""
        return f"@@hold {gate}"

    def stall(self, word):
        """Gets no reply for minutes."""
        return f"{word} @@wait 300"

    def command(self, command):
        """Runs a command without asking."""
        return f"@@sh {command} ;; @@say Ran."

    def guarded(self, command):
        """Runs a `touch` command after an approval."""
        return f"@@sudo {command} ;; @@say Ran."

    def error(self):
        """Fails with an API error that says `mock failure` and is not retried."""
        return "@@error 400"

    def todos(self, done, doing, waiting):
        """Sets the to-do list to these three texts."""
        raise NotImplementedError

    def submit(self, run, word):
        """Submit the message `say(word)`, which has been typed into the terminal."""
        run.roost.type(run.id, "\r")

    # What really happened, seen from the far side of the agent

    def received(self, run):
        """The user's side of the conversation, as the model last got it."""
        return run.roost.model.conversation() if run.roost.model.requests else ""

    def received_images(self, run):
        """The content of each image that the model last got."""
        return [base64.b64decode(data) for data in scripted_model.images(run.roost.model.requests[-1])]

    def has_run(self, run, name):
        """Whether `touch NAME` ran."""
        return (run.roost.work / name).exists()

    def used_model(self, run):
        """Whether the last turn went to `model`."""
        last = run.roost.model.requests[-1]
        path = next(record["path"] for record in run.roost.model.log if record.get("body") is last)
        return self.model.rpartition("/")[2] in f"{last.get('model')} {path}"

    # The suite

    @classmethod
    def scenarios(cls):
        has = set(registry.load()[cls.provider].info.capabilities)
        has |= {trait for trait in _TRAITS if cls.replies and getattr(cls, trait)}
        return [scenario for scenario in SCENARIOS if has >= scenario.needs and not has & scenario.unless]

    def pytest_generate_tests(self, metafunc):
        if "scenario" in metafunc.fixturenames:
            metafunc.parametrize("scenario", self.scenarios(), ids=lambda scenario: scenario.__name__)

    @pytest.fixture(scope="class")
    @classmethod
    def shared_run(cls, shared_roost):
        subject = cls()
        subject.prepare(shared_roost)
        features.add_errand(shared_roost, subject)
        return Run(shared_roost, subject)

    @pytest.fixture
    def run(self, shared_run, request):
        """A subject's own further tests may use this too. After a failure the next gets a new agent."""
        failures = request.session.testsfailed
        yield shared_run.begin()
        shared_run.finish(keep=request.session.testsfailed == failures)

    def test_contract(self, run, scenario):
        scenario(run, self)
        if run.id:
            run.assert_chat_is_true()


class LivedIn:
    """Put before a subject among a class's bases, it runs the main scenarios in a set-up as people have it.

    The project is reached through a link, and the environment names a proxy that refuses everything but
    does not apply to `localhost`, where the model is.
    """

    def live_in(self, roost):
        """Set the agent up with vim mode, changed key bindings, the user's own hooks and its config folder
        elsewhere. Gives the variables that name that folder."""
        raise NotImplementedError

    @classmethod
    def scenarios(cls):
        return [scenario for scenario in super().scenarios() if scenario.main]

    @pytest.fixture(scope="class")
    @classmethod
    def shared_run(cls, tmp_path_factory):
        with Roost(tmp_path_factory.mktemp("lived-in")) as roost, socket.socket() as proxy:
            proxy.bind(("127.0.0.1", 0))
            address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
            model = roost.model.url.replace("127.0.0.1", "localhost")
            roost.env |= agent_home.prepare(roost.user_home, roost.work, model, PATH)
            roost.env |= {"HTTP_PROXY": address, "HTTPS_PROXY": address, "NO_PROXY": "localhost"}
            (link := roost.folder / "linked").symlink_to(roost.work)
            roost.work, subject = link, cls()
            subject.prepare(roost)
            features.add_errand(roost, subject)
            run = Run(roost, subject)
            run.first_env = subject.live_in(roost)
            roost.start()
            yield run
