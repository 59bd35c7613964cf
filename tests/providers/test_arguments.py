import pytest

from roost.providers.driving import keyboard
from roost.providers.driving.arguments import Flags, masked

OPEN = Flags(
    switches="--print --verbose",
    valued="--system",
    lists="--add",
    once="--print --resume",
    headless="--print --mode=json run",
    subcommands="run",
    short={"-p": "--print", "-r": "--resume"},
)
CLOSED = Flags(valued="--model", short={"-m": "--model"})


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("-p hello --verbose", "--verbose"),
        ("-r abc --model m prompt", "--model m"),
        ("--resume=abc --add a b --verbose prompt", "--add a b --verbose"),
        ("--system -x prompt -- --verbose", "--system -x"),
        ("run --format json", ""),
    ],
)
def test_a_resume_keeps_the_options_without_the_prompt_and_the_choice_of_conversation(given, kept):
    assert OPEN.on_resume(given.split()) == kept.split()


def test_every_spelling_gives_the_same_option():
    for given in ("-m x go", "-mx go", "-m=x go", "--model x go", "--model=x --other go"):
        line = CLOSED.split(given.split())
        assert (line.find("--model").value, line.positional) == ("x", ["go"])


def test_headless_goes_by_options_and_subcommands_and_not_by_their_values():
    assert all(OPEN.is_headless(given.split()) for given in ("-p", "--mode json", "--mode=json", "run x"))
    assert not any(OPEN.is_headless(given.split()) for given in ("", "--system -p", "-- -p", "--mode tui"))


@pytest.mark.parametrize(
    "given",
    [
        ["--api-key", "DUMMY123"],
        ["--api-key=DUMMY123"],
        ["env", "OPENAI_API_KEY=DUMMY123", "agent"],
        ["-c", 'model_providers.x.experimental_bearer_token="DUMMY123"'],
        ["--settings", '{"env": {"ANTHROPIC_AUTH_TOKEN": "DUMMY123"}}'],
        ["--header", "Authorization: Bearer DUMMY123"],
        ["https://me:DUMMY123@proxy.invalid/"],
        ["sh", "-c", "agent --password DUMMY123 go"],
    ],
)
def test_a_secret_is_masked_and_nothing_else(given):
    expected = [word.replace('"DUMMY123"', "***").replace("DUMMY123", "***") for word in given]
    assert masked(given) == masked(expected) == expected


def test_what_only_sounds_secret_stays():
    given = ["--max-tokens", "100", "--remote-auth-token-env", "NAME", "rotate the api key", "--keymap", "vi"]
    assert masked(given) == given


@pytest.mark.parametrize(
    ("keys", "sent"),
    [
        ("ctrl+x enter", b"\x18\r"),
        ("shift+tab", b"\x1b[Z"),
        ("meta+p", b"\x1bp"),
        ("ctrl+enter", b"\x1b[13;5u"),
        ("Ctrl+Shift+K", b"\x1b[107;6u"),
        ("down ctrl+up A", b"\x1b[B\x1b[1;5AA"),
    ],
)
def test_keys_are_sent_as_a_terminal_does(keys, sent):
    assert keyboard.encode(keys) == sent
