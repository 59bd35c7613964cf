import json
from pathlib import Path

import pytest

from roost.model.errors import Invalid
from roost.providers.base import Launch
from roost.providers.opencode import OpenCode
from roost.terminal.folder import RuntimeFolder


@pytest.fixture
def plan(tmp_path):
    (folder := RuntimeFolder(tmp_path / "run")).create()

    def plan(*args, env=None, **fields):
        env = {"HOME": str(tmp_path)} | (env or {})
        return OpenCode().plan(Launch("opencode", list(args), str(tmp_path), env, folder, **fields))

    yield plan
    folder.remove()


def tui_config(spec):
    return json.loads(Path(spec.env["OPENCODE_TUI_CONFIG"]).read_text())


def test_roost_opens_no_port_and_sets_no_password(plan):
    spec = plan()
    assert spec.argv == ["opencode"] and "OPENCODE_SERVER_PASSWORD" not in spec.env
    spec = plan("--port", "4000", env={"OPENCODE_SERVER_PASSWORD": "mine"})
    assert spec.argv == ["opencode", "--port", "4000"] and spec.env["OPENCODE_SERVER_PASSWORD"] == "mine"


def test_a_continued_conversation_is_not_given_its_first_prompt_again(plan):
    args = ("app", "--prompt", "run", "--agent=plan", "-m", "a/b", "-c", "--auto")
    assert plan(*args, resume="ses_1").argv[1:] == ["app", "--auto", "--session", "ses_1"]
    fork = plan("--port", "4000", resume="ses_1", fork=True)
    assert (fork.argv[1:], fork.env["ROOST_OPENCODE_FORKS"]) == ([], "ses_1")
    assert plan("--pure", resume="ses_1", fork=True).argv[1:] == ["--pure", "--session", "ses_1", "--fork"]
    assert plan("run", "--format", "json", "Hi", resume="ses_1").argv[1:] == ["--session", "ses_1"]


@pytest.mark.parametrize("args", [("run", "hi"), ("--log-level", "INFO", "models"), ("--mini",), ("--pure",)])
def test_what_loads_no_plugin_is_run_as_it_is(plan, args):
    spec = plan(*args)
    assert spec.argv == ["opencode", *args] and not spec.channels
    assert OpenCode().is_headless(list(args)) == (args[0] == "run")


def test_the_user_s_own_tui_configuration_still_applies(plan, tmp_path):
    text = (
        '\ufeff{\r\n// mine\r\n"theme": "a//b,]", /* x */ "plugin": ["./p.js", ["../q.js", {}], "npm",],\r\n}'
    )
    (tmp_path / "mine.jsonc").write_text(text)
    spec = plan(env={"OPENCODE_TUI_CONFIG": "mine.jsonc"})
    plugins = [f"{tmp_path}/p.js", [f"{tmp_path}/../q.js", {}], "npm", f"{tmp_path}/run/roost.js"]
    assert tui_config(spec) == {"theme": "a//b,]", "plugin": plugins}
    assert tui_config(plan(env=spec.env))["plugin"] == plugins
    (tmp_path / "mine.jsonc").write_text("{")
    with pytest.raises(Invalid, match=r"mine\.jsonc"):
        plan(env={"OPENCODE_TUI_CONFIG": "mine.jsonc"})


def test_the_files_that_it_names_stay_the_same_ones(plan, tmp_path):
    own = {"theme": "{file:t.txt}{file:~/u}", "attention": {"sounds": {"done": "a.wav", "error": "/b.wav"}}}
    (tmp_path / "mine.json").write_text(json.dumps(own))
    config = tui_config(plan(env={"OPENCODE_TUI_CONFIG": "mine.json"}))
    assert config["theme"] == f"{{file:{tmp_path}/t.txt}}{{file:~/u}}"
    assert config["attention"]["sounds"] == {"done": f"{tmp_path}/a.wav", "error": "/b.wav"}


def test_a_conversation_that_is_named_is_awaited_without_a_time_limit(plan):
    specs = [plan(), plan("-c"), plan("--session=ses_1"), plan(resume="ses_1", fork=True)]
    assert [spec.env["ROOST_OPENCODE_OPENS"] for spec in specs] == ["", "perhaps", "surely", "surely"]
