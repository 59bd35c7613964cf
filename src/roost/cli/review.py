"""The commands that show a session's changes, and comment on them."""

import sys
from argparse import ArgumentParser, Namespace

from roost.cli.commands import Run, add_json, add_session
from roost.cli.output import age, plain, print_json, print_table
from roost.client import Client
from roost.client.transport import route
from roost.model.changes import ChangedFile, Changes, Comment, CommentEdit, NewComment, Overlap, Turn
from roost.model.errors import Invalid
from roost.model.message import Message

_DOUBTS = {
    "raced": "Files changed while a snapshot was due, so this may include changes from outside the turn.",
    "missed": "Roost was not running for part of this turn, so this may include changes from outside it.",
}


def changes_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--turn", metavar="N", help="only what one turn changed: its number, or `last`")
    which.add_argument("--turns", action="store_true", help="list the turns")
    add_json(parser)

    def run(arguments: Namespace) -> None:
        client, session = Client.local(), route("sessions", arguments.session)
        if arguments.turns:
            turns = client.call(list[Turn], "GET", f"{session}/turns")
            rows = [(str(turn.number), age(turn.began_at), turn.prompt) for turn in turns]
            return (
                print_json(turns)
                if arguments.json
                else print_table(("TURN", "AGE", "PROMPT"), rows, "No turns.")
            )
        changes = client.call(Changes, "GET", f"{session}/changes", turn=arguments.turn)
        return print_json(changes) if arguments.json else _print_changes(changes)

    return run


def comment_command(parser: ArgumentParser) -> Run:
    parser.epilog = "With ID alone, it lists the comments that wait."
    add_session(parser)
    parser.add_argument("place", metavar="FILE:LINE", nargs="?", help="as `roost changes` names the file")
    parser.add_argument("text", metavar="TEXT", nargs="?", help="the comment; - reads standard input")
    parser.add_argument("--old", action="store_true", help="the line is a removed one, by its old number")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--send", action="store_true", help="send all comments as one message")
    action.add_argument("--edit", nargs=2, metavar=("COMMENT", "TEXT"), help="change a comment's text")
    action.add_argument("--delete", metavar="COMMENT", help="delete a comment")
    add_json(parser)

    def run(arguments: Namespace) -> None:
        new = None if arguments.place is None else _new_comment(arguments)
        client, path = Client.local(), route("sessions", arguments.session, "comments")
        result: Comment | Message | None = client.call(Comment, "POST", path, new) if new else None
        if arguments.send:
            result = client.call(Message, "POST", f"{path}/send", {})
        elif arguments.edit:
            comment, text = arguments.edit
            result = client.call(Comment, "PATCH", f"{path}/{route(comment)}", CommentEdit(text))
        elif arguments.delete is not None:
            client.request("DELETE", f"{path}/{route(arguments.delete)}")
        elif not new:
            waiting = client.call(list[Comment], "GET", path)
            return print_json(waiting) if arguments.json else _print_comments(waiting)
        return None if result is None else print_json(result) if arguments.json else print(result.id)

    return run


def _new_comment(arguments: Namespace) -> NewComment:
    file, _, line = arguments.place.rpartition(":")
    if not (file and line.isdecimal() and len(line) < 10) or arguments.text is None:
        raise Invalid("Give a place and a text, as in `roost comment ID src/app.py:12 'Rename this'`.")
    text = sys.stdin.read() if arguments.text == "-" else arguments.text
    return NewComment(file, int(line), text, "old" if arguments.old else "new")


def _print_comments(comments: list[Comment]) -> None:
    if not comments:
        print("No comments are waiting.")
    for comment in comments:
        note = " (outdated)" if comment.outdated else " (removed line)" if comment.side == "old" else ""
        print(
            plain(f"{comment.id}  {comment.path}:{comment.line}{note}\n> {comment.quote}\n{comment.text}\n")
        )


def _print_changes(changes: Changes) -> None:
    if turn := changes.turn:
        print(plain(f"Turn {turn.number}{'' if turn.ended_at else ' (still running)'}: {turn.prompt}"))
        print(f"({_DOUBTS[turn.doubt]})\n" if turn.doubt else "")
    if not changes.files:
        print("Nothing has changed." if changes.repository else "Its folder is not in a git repository.")
    for file in changes.files:
        print(plain(f"{_heading(file)}\n{file.diff}"))
        if file.truncated:
            print("(The rest of this file is left out.)\n")
    if changes.more_files:
        print("(More files are left out.)")
    for name in changes.skipped_filters:
        print(plain(f"(The filter {name} was set after the session started, and was not run.)"))
    for overlap in changes.overlaps:
        print(
            plain(f"Session {overlap.session} also changed {', '.join(overlap.paths)}. {_outlook(overlap)}")
        )


def _outlook(overlap: Overlap) -> str:
    if overlap.same_checkout:
        return "Both work in the same checkout."
    outlooks = {True: "They would conflict.", False: "They would merge cleanly.", None: "They may conflict."}
    return outlooks[overlap.conflict]


def _heading(file: ChangedFile) -> str:
    name = f"{file.old_path} → {file.path}" if file.old_path else file.path
    facts = (file.status, file.mode, "binary" if file.binary else f"+{file.added} -{file.removed}")
    return f"{name} ({', '.join(filter(None, facts))})"
