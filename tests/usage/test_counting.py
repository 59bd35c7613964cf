"""Each response counts once, and is priced by itself."""

import sqlite3
import subprocess
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest
from genai_prices import Usage as PricedUsage
from genai_prices import calc_price, data
from genai_prices.types import TieredPrices

from roost.model import events
from roost.model.session import Session, Usage
from roost.model.usage import Response, Tokens
from roost.providers import registry
from roost.sessions.live import LiveSession
from roost.sessions.usage.projects import project_of
from roost.sessions.usage.report import changed_sums, rows_since
from roost.sessions.usage.upgrade import count_running
from roost.store import database
from roost.store.log import Log
from roost.store.rescue import Rescue
from roost.store.tables import Tables
from roost.store.usage import PROMPT_SIZES, counted
from tests.history.transcripts import Transcript

NOON = datetime.fromisoformat("2026-01-10T12:00Z").timestamp()
UTC = ZoneInfo("UTC")


def response(name, output=10, **fields):
    return replace(Response(name, NOON, "claude-sonnet-4-5", Tokens(1, output)), **fields)


@pytest.fixture
async def log(tmp_path):
    yield (opened := Log(tmp_path / "db", "here"))
    opened.close()


def session(log, name, provider="claude", native_id=None):
    return LiveSession(log, Session(name, provider, "here", f"/{name}", native_id=native_id), [])


async def outputs(log):
    return {row.folder: row.output_tokens for row in await rows_since(log.tables, 0, UTC)}


@pytest.mark.parametrize("fork_first", [False, True])
async def test_a_fork_leaves_its_parent_the_tokens_whichever_is_read_first(log, fork_first):
    parent, fork = session(log, "parent"), session(log, "fork")
    readings = [
        (parent, [response("a", 1), response("a", 10), response("b")]),
        (fork, [response("a", inherited=True), response("own", 5)]),
    ]
    for live, responses in readings[:: -1 if fork_first else 1] * 2:
        live.count(responses)
    assert await outputs(log) == {"/parent": 20, "/fork": 5}
    assert (parent.session.usage, fork.session.usage) == (Usage(2, 20), Usage(1, 5))


async def test_a_deleted_conversation_stays_in_the_totals_and_comes_back_without_adding_to_them(log):
    (first := session(log, "work")).count([response("a")])
    first.publish()
    first.remove()
    assert await outputs(log) == {"/work": 10}
    (again := session(log, "again")).count([response("a")])
    assert (await outputs(log), again.session.usage) == ({"/again": 10}, Usage(1, 10))


async def test_a_total_is_booked_by_its_growth_and_gives_way_to_the_agents_own_record(log):
    adapter = session(log, "adapter", "acp", "same")
    for total in (10, 30, 30, 0, 30, 35):
        adapter.describe(usage=Usage(0, total))
    adapter.publish()
    assert (await outputs(log), adapter.session.usage) == ({"/adapter": 35}, Usage(0, 35))
    session(log, "found", native_id="same").count([response("a", 35)])
    assert await outputs(log) == {"/found": 35}


async def test_a_row_costs_what_its_responses_cost_one_by_one(log):
    prompts = [Tokens(150_000, 900, 20_000, 5_000, 3_000), Tokens(200_000, 7), Tokens(1, 900, 200_000)] * 2
    session(log, "work").count([response(str(n), tokens=tokens) for n, tokens in enumerate(prompts)])
    [row] = await rows_since(log.tables, 0, UTC)
    each = [
        PricedUsage(
            input_tokens=it.prompt,
            output_tokens=it.output,
            cache_read_tokens=it.cache_read,
            cache_write_tokens=it.cache_write + it.cache_write_1h,
            cache_write_1h_tokens=it.cache_write_1h,
        )
        for it in prompts
    ]
    when = datetime.fromtimestamp(NOON, UTC)
    prices = [calc_price(it, "claude-sonnet-4-5", genai_request_timestamp=when).total_price for it in each]
    assert float(prices[0]) == pytest.approx(0.45 + 0.0135 + 0.006 + 0.01875 + 0.018)  # Anthropic's list
    assert row.cost == pytest.approx(float(sum(prices)))
    assert (row.input_tokens, row.cached_tokens) == (716_002, 440_000)


async def test_a_price_follows_the_models_name_and_speed_or_is_unknown(log):
    models = ["gpt-5", "openai/gpt-5", "my-proxy/gpt-5", "mock/mock-1", None]
    at = datetime.fromisoformat("2026-12-01T12:00Z").timestamp()
    for n, (model, speed) in enumerate([*((model, "") for model in models), ("gpt-5", "priority")]):
        session(log, str(n)).count([Response(str(n), at, model, Tokens(0, 100_000), speed=speed)])
    costs = {row.folder: row.cost for row in await rows_since(log.tables, 0, UTC)}
    assert [cost for _, cost in sorted(costs.items())] == [1, 1, 1, None, None, 2]


def test_sums_are_split_at_every_size_at_which_a_price_rises():
    models = [model for provider in data.providers for model in provider.models]
    dated = [it for model in models for it in (model.prices if isinstance(model.prices, list) else [model])]
    variants = [variant for model in models for variant in model.price_variants or ()]
    prices = [price for each in dated + variants for price in vars(each.prices).values()]
    starts = {tier.start for price in prices if isinstance(price, TieredPrices) for tier in price.tiers}
    assert starts and starts <= set(PROMPT_SIZES)


async def test_days_are_those_of_the_zone(log):
    midnight = datetime.fromisoformat("2026-01-11T00:00+05:45").timestamp()
    session(log, "work").count([response("a", 1, at=midnight - 1), response("b", 2, at=midnight)])

    async def days(since, zone):
        return [(row.day, row.output_tokens) for row in await rows_since(log.tables, since, ZoneInfo(zone))]

    assert await days(0, "UTC") == [("2026-01-10", 3)]
    assert await days(0, "Asia/Kathmandu") == [("2026-01-10", 1), ("2026-01-11", 2)]
    assert await days(midnight, "Asia/Kathmandu") == [("2026-01-11", 2)]


async def test_another_machine_gets_only_this_ones_changes(log):
    live = session(log, "work")
    live.count([response(str(n), at=NOON + 900 * n) for n in range(1200)])
    first = changed_sums(log.tables, "", 0)
    rest = changed_sums(log.tables, first.epoch, first.revision)
    assert (first.from_start, first.has_more, len(rest.sums), rest.has_more) == (True, True, 200, False)
    log.append(lambda: log.tables.usage.copy("far", first.sums))
    live.count([response("0", 11)])
    assert [it.tokens.output for it in changed_sums(log.tables, rest.epoch, rest.revision).sums] == [11]
    assert sum(row.output_tokens for row in await rows_since(log.tables, 0, UTC)) == 22_001
    log.append(events.MachineRemoved("far"))
    assert sum(row.output_tokens for row in await rows_since(log.tables, 0, UTC)) == 12_001


def test_a_worktrees_usage_belongs_to_its_main_checkout(tmp_path):
    main, tree = tmp_path.resolve() / "app", tmp_path.resolve() / "elsewhere/tree"
    git = ["git", "-C", main, "-c", "user.name=t", "-c", "user.email=t@example.com"]
    main.mkdir()
    for command in (["init"], ["commit", "--allow-empty", "-m", "x"], ["worktree", "add", tree]):
        subprocess.run([*git, *command], check=True, capture_output=True, env={"PATH": "/usr/bin:/bin"})
    folders = [main, tree, tree / "web", main / ".claude/worktrees/gone/web", tmp_path]
    projects = [main, main, main / "web", main / "web", tmp_path]
    assert [project_of(str(folder)) for folder in folders] == list(map(str, projects))


async def test_usage_is_rescued_from_a_damaged_database(log, tmp_path):
    (live := session(log, "work")).count([response("a"), response("b")])
    live.publish()
    log.commit()
    with closing(sqlite3.connect(log.path)) as old, closing(database.connect(tmp_path / "new")) as new:
        Rescue("here", old, new, is_current=True).run([], 1000)
        (tables := Tables(new, "here")).usage.add(
            "work", "claude", "/work", [counted(response(id)) for id in "bc"]
        )
        assert [row.output_tokens for row in await rows_since(tables, 0, UTC)] == [30]
        assert tables.usage.of("work").output == 30


async def test_an_agent_that_runs_across_the_upgrade_keeps_its_earlier_tokens(log, tmp_path):
    transcript = Transcript().user("Hi").reply("Hello", id="old", usage={"output_tokens": 7})
    live = session(log, "work", native_id=transcript.id)
    live.session.transcript_path = str(transcript.save(tmp_path / f"{transcript.id}.jsonl"))
    live.count([response("new")])
    await count_running(SimpleNamespace(live={"work": live}, providers=registry.load(), log=log), {})
    assert (await outputs(log)).keys() == {"/work"} and live.session.usage.output_tokens == 17
