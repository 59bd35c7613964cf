"""A subagent's file, read beside its conversation's."""

import json

from roost.providers.claude.transcript import ClaudeReader


def write(path, *said):
    records = ({"type": role, "uuid": name, "message": {"content": content}} for name, role, content in said)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def read_out(reader, path):
    items, more = reader.read_on(path)
    return items + (read_out(reader, path) if more else [])


def test_one_that_is_written_anew_stays_under_its_call(tmp_path):
    main, folder, reader = tmp_path / "main.jsonl", tmp_path / "main" / "subagents", ClaudeReader()
    folder.mkdir(parents=True)
    write(main, ("a", "assistant", [{"type": "tool_use", "id": "call", "name": "Agent", "input": {}}]))
    (folder / "agent.meta.json").write_text('{"toolUseId": "call"}')
    for text in ("A first and longer reply", "Another"):
        reply = ("c", "assistant", [{"type": "text", "text": text}])
        write(folder / "agent.jsonl", ("b", "user", "Its orders"), reply)
        said = [(item.text, item.parent) for item in read_out(reader, main) if item.kind != "tool"]
        assert said == [(text, "call")]
