"""Commands that print sessions, transcripts and the inbox."""

import os
import textwrap
from argparse import ArgumentParser, Namespace

from roost.cli import times
from roost.cli.commands import Run, add_json, add_session
from roost.cli.filters import add_filters, chosen_filter
from roost.cli.output import age, cut, plain, print_json, print_table
from roost.client import Client, machines
from roost.model.approval import Approval
from roost.model.item import Item, one_line
from roost.model.session import PlanLimit, Session


def ls_command(parser: ArgumentParser) -> Run:
    parser.add_argument("--all", action="store_true", help="add history")
    add_filters(parser)
    add_json(parser)

    def run(arguments: Namespace) -> None:
        only, client = chosen_filter(arguments), Client.local()
        sessions = list(filter(only.keeps, client.sessions(history=arguments.all)))
        if arguments.json:
            return print_json(sessions)
        names = _machine_names(client)
        rows = [
            (
                s.id,
                *([names.get(s.machine, "")] if names else []),
                s.provider,
                _state(s),
                age(s.state_since),
                str(s.queue_length or ""),
                cut(s.name, 40),
                _short(s.cwd),
            )
            for s in sessions
        ]
        heading = ("ID", *(["MACHINE"] if names else []), "AGENT", "STATE", "FOR", "QUEUE", "NAME", "FOLDER")
        return print_table(heading, rows, "No sessions. Try `roost run demo`.")

    return run


def show_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    add_json(parser)

    def run(arguments: Namespace) -> None:
        session = (client := Client.local()).session(arguments.session)
        if arguments.json:
            return print_json(session)
        facts = _facts(session) | {"machine": _machine_names(client).get(session.machine)}
        lines = [f"{name:<9}{value}" for name, value in facts.items() if value]
        return print(plain("\n".join([*lines, *map(_approval_text, session.approvals)])))

    return run


def log_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    add_json(parser)

    def run(arguments: Namespace) -> None:
        for item in Client.local().items(arguments.session):
            if arguments.json:
                print_json(item)
            else:
                print(textwrap.indent(plain(_item_text(item)), "    " if item.parent else ""), end="\n\n")

    return run


def screen_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    return lambda arguments: print(plain(Client.local().screen(arguments.session)))


def inbox_command(parser: ArgumentParser) -> Run:
    add_json(parser)

    def run(arguments: Namespace) -> None:
        client = Client.local()
        entries = client.inbox()
        if arguments.json:
            return print_json(entries)
        names = {session.id: session.name or session.provider for session in client.sessions()}
        rows = [
            (
                entry.session,
                entry.reason.replace("_", " "),
                age(entry.since),
                cut(names.get(entry.session, ""), 32)
                + (f" and {len(entry.others)} more" if entry.others else ""),
                entry.text,
            )
            for entry in entries
        ]
        return print_table(("ID", "NEEDS", "FOR", "NAME", "ABOUT"), rows, "Nothing needs you.")

    return run


def _machine_names(client: Client) -> dict[str, str]:
    """The machines' names by id, or none where there is only one machine."""
    known = machines.machines(client)
    return {machine.id: machine.name for machine in known} if len(known) > 1 else {}


def _short(folder: str) -> str:
    home = os.path.expanduser("~")
    return f"~{folder.removeprefix(home)}" if f"{folder}/".startswith(f"{home}/") else folder


def _state(s: Session) -> str:
    """A session's state with its notes, such as `working (Retrying…)` or `idle (1 in background)`."""
    label = s.label if s.state in ("working", "unknown") else None
    notes = filter(None, (label and cut(label, 24), s.background and f"{len(s.background)} in background"))
    return s.state + (f" ({said})" if (said := ", ".join(map(str, notes))) else "")


def _facts(s: Session) -> dict[str, object]:
    why = s.label or s.end_reason
    return {
        "id": s.id,
        "name": s.name,
        "agent": s.provider,
        "parent": s.parent,
        "folder": s.cwd + (f" ({s.branch})" if s.branch else ""),
        "state": f"{s.state} for {age(s.state_since)}" + (f": {why}" if why else ""),
        "running": "; ".join(one_line(task.text) for task in s.background),
        "told by": s.state_source,
        "limited": s.limitation,
        "error": s.failure and s.failure.text,
        "resets": s.failure and s.failure.resets_at and times.shown(s.failure.resets_at),
        "continues": times.shown(s.continuation.at)
        if s.continuation
        else s.unfinished and "on `roost resume`",
        "queue": s.queue_length and f"{s.queue_length} undelivered" + (f": {s.hold.text}" if s.hold else ""),
        "model": s.model and s.model + _pending(s.pending_model),
        "models": ", ".join(model.id for model in s.models),
        "mode": s.mode and s.mode + _pending(s.pending_mode),
        "modes": ", ".join(mode.id for mode in s.modes),
        "tokens": s.usage and f"{s.usage.input_tokens:,} in, {s.usage.output_tokens:,} out",
        "context": s.context
        and f"{s.context.used:,}" + (f" of {s.context.limit:,}" if s.context.limit else ""),
        "limits": "; ".join(map(_plan_limit, s.limits)),
        "to do": "; ".join(f"{one_line(todo.text, 60)} ({todo.status})" for todo in s.todos),
        "pid": s.pid,
    }


def _pending(wanted: str | None) -> str:
    return f" ({wanted} is pending)" if wanted else ""


def _plan_limit(limit: PlanLimit) -> str:
    resets = f", until {times.shown(limit.resets_at)}" if limit.resets_at else ""
    return f"{limit.used_percent:.0f}% of {limit.minutes / 60:g} hours{resets}"


def _approval_text(approval: Approval) -> str:
    questions = [f"{q.text} [{' | '.join(option.label for option in q.options)}]" for q in approval.questions]
    body = "\n".join(filter(None, [approval.description, approval.text, approval.diff, *questions]))
    choices = ", ".join(f"{choice.id} ({choice.label})" for choice in approval.choices)
    return f"\napproval {approval.id}: {approval.title}\n{textwrap.indent(body, '  ')}\nchoices: {choices}"


def _item_text(item: Item) -> str:
    heading = f"{item.tool.name} ({item.tool.status}) {item.tool.summary}" if item.tool else f"{item.kind}:"
    body = (item.tool and item.tool.diff) or item.text
    return f"{'[undone] ' * item.undone}{heading}\n{textwrap.indent(body.rstrip(), '  ')}".rstrip()
