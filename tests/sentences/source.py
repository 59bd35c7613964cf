"""Finds the text in the daemon's source that reads like English, with `{name}` for each value put into it."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

# The command line is English, and Herdr's protocol and the MCP server answer programs.
_UNREAD = (
    "cli/",
    "client/",
    "mcp/",
    "static/",
    "system/service.py",
    "server/site.py",
    "server/serve.py",
)
_UNREAD += tuple(f"herdr/{name}.py" for name in ("fields", "metadata", "receiver", "reporter"))
_DEMO = "providers/demo/agent/"  # it speaks as an agent, so its words may have an entry but need none
_NOT_FOR_USERS = re.compile(
    r"(^|\.)_?(debug|info|warning|error|exception|startswith|endswith|removeprefix|removesuffix|partition"
    r"|spawn|Path|Query)$|^re\."
)
_LABELLED = ("Approval", "Choice", "Setting", "Check")
_PROSE = re.compile(r"[A-Za-z}][,.:;]? [a-z]{2}|[a-z]{2}:? [{A-Z]")
_SQL = re.compile(r"\b(SELECT|INSERT|UPDATE|DELETE|CREATE|PRAGMA|WHERE|AND|ORDER BY|JOIN|CAST|IN)\b|[=<>] \?")
_CODE = re.compile(r"function \([\s\S]*|(--[\w-]+( [^\s-]\S*)?( \{\w+\})* ?)+")  # a script, or options alone
_QUOTED = re.compile(r"""//.*|/\*[\s\S]*?\*/|"((?:[^"\\\n]|\\.)*)"|`((?:[^`\\]|\\.)*)`""")
_WRAPPERS = {"str", "len", "join", "one_line", "decode", "strip", "rstrip", "self", "repr", "limits"}


@dataclass(frozen=True)
class Literal:
    text: str
    file: str
    is_prose: bool


def literals(package: Path) -> Iterator[Literal]:
    for path in sorted(package.rglob("*")):
        file = path.relative_to(package).as_posix()
        if file.startswith(_UNREAD) or ".test." in file:
            continue
        if path.suffix == ".py":
            for literal in _in_python(ast.parse(path.read_text()), file):
                yield replace(literal, is_prose=False) if file.startswith(_DEMO) else literal
        elif path.suffix in (".js", ".ts") or path.name == "presets.toml":
            for found in _QUOTED.finditer(path.read_text()):
                text = re.sub(r"\$\{([^}]*)\}", lambda slot: _slot(slot[1]), found[1] or found[2] or "")
                is_label = found.string.endswith("label: ", 0, found.start())
                yield Literal(text, file, text[:1].isupper() and (is_label or bool(_PROSE.search(text))))


def _in_python(node: ast.AST, file: str, *, is_label: bool = False) -> Iterator[Literal]:
    inner = list(ast.iter_child_nodes(node))
    match node:
        case ast.Expr(value=ast.Constant()) | ast.Compare() | ast.Assert():
            return
        case ast.Call(func=function) if _NOT_FOR_USERS.search(ast.unparse(function)):
            inner = [function]
        case ast.Constant(value=str(text)):
            yield Literal(
                text.replace("{}", "{value}"), file, _is_prose(text) or (is_label and text.istitle())
            )
        case ast.JoinedStr(values=parts):
            inner = [part.value for part in parts if isinstance(part, ast.FormattedValue)]
            text = "".join(
                part.value if isinstance(part, ast.Constant) else _slot(ast.unparse(part.value))
                for part in parts
            )
            yield Literal(text, file, _is_prose(text))
    labels = isinstance(node, ast.Call) and getattr(node.func, "id", "") in _LABELLED
    for child in inner:
        yield from _in_python(child, file, is_label=labels)


def _is_prose(text: str) -> bool:
    return bool(_PROSE.search(text)) and not _SQL.search(text) and not _CODE.fullmatch(text)


def _slot(expression: str) -> str:
    """A slot named after the expression that fills it."""
    subject = re.sub(r"'[^']*'|\[.*?\]| (if|or|and) .*", "", expression)
    names = [name.strip("_").lower() for name in re.findall(r"[A-Za-z_]\w*", subject)]
    return "{" + next((name for name in reversed(names) if name not in _WRAPPERS), "value") + "}"
