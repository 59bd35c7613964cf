"""A TOML file that a user wrote, and a message that names the key when one is wrong."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from roost.model.errors import Invalid

FILE_BYTES = 64 * 1024


@contextmanager
def reading(path: Path) -> Iterator[dict[str, Any]]:
    """Read a file's table. Any fault in it, a `ValueError` in the block included, is raised as `Invalid`."""
    try:
        if not path.is_file() or path.stat().st_size > FILE_BYTES:
            raise ValueError(f"it is not a file of at most {FILE_BYTES // 1024} KiB")
        yield tomllib.loads(text := path.read_text(encoding="utf-8-sig"))
    except UnicodeError:
        raise Invalid(f"{path}: it is not saved as UTF-8.") from None
    except OSError as error:
        raise Invalid(f"{path}: {error.strerror}.") from None
    except RecursionError:
        raise Invalid(f"{path}: it is nested too deeply.") from None
    except tomllib.TOMLDecodeError as error:
        raise Invalid(f"{path}: {error}{_quoted_line(text, str(error))}.") from None
    except ValueError as error:
        raise Invalid(f"{path}: {error}.") from None


def _quoted_line(text: str, error: str) -> str:
    """The key on the line of a syntax error. Its value may be a secret."""
    found = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(found[1]) - 1] if found else text.rstrip().rpartition("\n")[2]
    key = re.match(r"\s*([\w.-]+)\s*[=:]", line)
    return f", in key `{key[1]}`" if key else ""
