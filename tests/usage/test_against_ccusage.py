"""Real agents with a subagent and a fork: Roost's totals are those that ccusage finds in the same files."""

import json
import shutil
import subprocess
from itertools import count

import pytest

from roost.model.requests import Fork
from tests.rig import scripted_model
from tests.rig.claude import subagent
from tests.rig.waiting import until

pytestmark = pytest.mark.slow

FIELDS = ["day", "provider", "model", "folder", "input_tokens", "output_tokens", "cached_tokens", "cost"]
INNER = json.dumps({"message": "@@say Inner."}).replace("@", r"\u0040")
SPAWNS = {"claude": subagent("@@say Inner."), "codex": f"@@tool multi_agent_v1.spawn_agent {INNER}"}
OUTPUT = 42
"""The tokens of each of the scripted model's responses."""


@pytest.fixture(autouse=True)
def prompts_differ_in_size(monkeypatch):
    """ccusage takes a Codex fork's response for a copy if it has the very counts of the parent's first."""
    events, sizes = scripted_model.STREAMS["/responses"], count(150)

    def varied(body, blocks):
        for name, data in events(body, blocks):
            if name == "response.completed":
                data["response"]["usage"] |= {
                    "input_tokens": (size := next(sizes)),
                    "total_tokens": size + OUTPUT,
                }
                data["response"]["usage"]["input_tokens_details"] = {"cached_tokens": 20}
            yield name, data

    monkeypatch.setitem(scripted_model.STREAMS, "/responses", varied)


def totals(roost):
    found = {}
    for row in json.loads(roost.cli("usage", "--since", "1d", "--json")):
        assert list(row) == FIELDS and row["folder"] == str(roost.work)
        assert (row["cost"] is None) == (row["model"] == "mock-model")
        before = found.get(row["provider"], [0, 0, 0])
        found[row["provider"]] = [had + row[name] for had, name in zip(before, FIELDS[4:7], strict=True)]
    return found


def ccusage(roost, agent):
    command = ["ccusage", agent, "daily", "--json", "--offline"]
    told = json.loads(subprocess.run(command, env=roost.env, capture_output=True, check=True).stdout)[
        "totals"
    ]
    return [told["inputTokens"] + told["cacheCreationTokens"], told["outputTokens"], told["cacheReadTokens"]]


def own_outputs(roost):
    sessions = roost.client.sessions(history=True)
    return {session.native_id: session.usage and session.usage.output_tokens for session in sessions}


def test_hosted_and_found_conversations_add_up_as_in_ccusage(roost):
    for agent, spawn in SPAWNS.items():
        parent, before = roost.new(agent), len(roost.model.requests)
        roost.ask(parent, f"{spawn} ;; @@say Started.")
        roost.wait(parent, lambda now: "Inner." in roost.texts(now.id, "assistant") and not now.background)
        roost.ask(parent, "@@say Next.")
        fork = roost.client.fork(parent, Fork(roost.env)).id
        roost.rest(fork)
        roost.ask(fork, "@@say Own.")
        roost.wait(fork, lambda now: now.usage and now.usage.output_tokens == OUTPUT)
        asked = len(roost.model.requests) - before
        roost.wait(parent, lambda now, asked=asked: now.usage.output_tokens == OUTPUT * (asked - 1))
        roost.kill()
        roost.start()
        for session in (parent, fork):
            roost.client.stop(session)
    expected, hosted = {agent: ccusage(roost, agent) for agent in SPAWNS}, own_outputs(roost)
    assert totals(roost) == expected
    assert sum(output for _, output, _ in expected.values()) == OUTPUT * len(roost.model.requests)
    assert "Total" in (table := roost.cli("usage")) and "estimates" in table

    roost.kill()
    shutil.rmtree(roost.home.path)  # a new Roost knows them only from history
    roost.start()
    until(lambda: own_outputs(roost) == hosted, lambda: str((own_outputs(roost), hosted)))
    assert totals(roost) == expected
