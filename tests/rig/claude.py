"""Steps at real Claude Code's terminal."""

import time


def wait_for_dialog(roost, session):
    roost.wait_for_screen(session, "Do you want to proceed?")
    time.sleep(
        1
    )  # by its own clock it ignores answers in a dialog's first moments, and shows no sign of that


def subagent(script):
    prompt = script.replace("@@", "@\\u0040").replace(";;", ";\\u003b")
    return f'@@tool Agent {{"description": "Look", "prompt": "{prompt}", "subagent_type": "general-purpose"}}'


def subscribed(env):
    """This environment with a dummy subscription login. Only with one does Claude know of a plan's limits."""
    kept = {name: value for name, value in env.items() if name != "ANTHROPIC_AUTH_TOKEN"}
    return kept | {"CLAUDE_CODE_OAUTH_TOKEN": "dummy"}
