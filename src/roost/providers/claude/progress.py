"""Claude Code's to-do list, as its calls build it, and the work that goes on beside its conversation."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from roost.model.item import Item
from roost.model.session import BackgroundTask, Todo
from roost.providers.fields import object_in, objects_in, text_in

_CREATED = re.compile(r"Task #(\S+) created")
_STATUSES = ("pending", "in_progress", "completed")


def todos_after(call: Item, todos: dict[str, Todo]) -> dict[str, Todo] | None:
    """The list, by each entry's id, after this item; None if it is no call that has changed the list.

    Subagents share the list of the Task tools, but each has its own for TodoWrite.
    """
    if call.tool is None or call.tool.status != "completed":
        return None
    name, given = call.tool.name, object_in(call.tool.input)
    if name == "TodoWrite" and call.parent is None:
        entries = enumerate(objects_in(given.get("todos")))
        return {
            str(key): _changed(Todo(""), each.get("content"), each.get("status")) for key, each in entries
        }
    if name == "TaskCreate" and (created := _CREATED.match(call.text)):
        is_done = all(todo.status == "completed" for todo in todos.values())  # Claude clears such a list
        return ({} if is_done else todos) | {created[1]: Todo(text_in(given.get("subject")))}
    if (
        name == "TaskUpdate"
        and (key := str(given.get("taskId"))) in todos
        and call.text.startswith("Updated")
    ):
        if given.get("status") == "deleted":
            return {other: todo for other, todo in todos.items() if other != key}
        return todos | {key: _changed(todos[key], given.get("subject"), given.get("status"))}
    return None


def _changed(todo: Todo, text: object, status: Any) -> Todo:
    return Todo(text_in(text) or todo.text, status if status in _STATUSES else todo.status)


def tasks(
    begun: list[BackgroundTask], listed: list[BackgroundTask], endings: dict[str, Any], alive: Collection[str]
) -> Iterator[BackgroundTask]:
    """The background tasks to show: those `begun` that are alive, and those `listed` that have ended."""
    yield from (task for task in begun if task.id in alive and task.id not in endings)
    yield from (replace(task, state=endings[task.id]) for task in listed if task.id in endings)
