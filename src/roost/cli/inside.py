"""Keeps a hosted agent from approving itself by accident. It is no sandbox: the agent runs as its user."""

import argparse
import os

from roost.model.errors import Forbidden


def add_override(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--allow-inside", action="store_true", help="do it even inside a hosted session")


def is_guarded(arguments: argparse.Namespace) -> bool:
    return bool(os.environ.get("ROOST_SESSION")) and not arguments.allow_inside


def refuse_inside(arguments: argparse.Namespace, action: str) -> None:
    if is_guarded(arguments):
        raise Forbidden(f"A session that Roost hosts may not {action}. Ask its user to do this outside it.")
