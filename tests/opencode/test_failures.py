"""The plugin's reading of an error. The real OpenCode gives up only after a minute of retries."""

import json
import subprocess
from pathlib import Path

from roost.providers import opencode
from tests.rig.plan_limits import reached
from tests.rig.roost import PATH


def test_each_error_gets_its_cause_and_a_limit_its_end():
    body = json.dumps(reached("/chat/completions", 1_900_000_000)[0])
    errors = [{"statusCode": 429, "responseBody": body}, {"statusCode": 529}, {"isRetryable": True}]
    errors += [{"statusCode": 401}, {"statusCode": 400}]
    script = (Path(opencode.__file__).with_name("plugin") / "roost-failures.js").read_text()
    script += f"console.log(JSON.stringify({json.dumps(errors)}.map((data) => failureOf({{ data }}))))"
    printed = subprocess.check_output(
        ["node", "--input-type=module"], input=script, text=True, env={"PATH": PATH}
    )
    ends = json.loads(printed)
    assert [end["cause"] for end in ends] == ["usage_limit", "server", "server", "login", "other"]
    assert [end.get("resets_at") for end in ends] == [1_900_000_000, None, None, None, None]
