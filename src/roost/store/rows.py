"""An item as the table of items keeps it. Nothing here touches the database, so any thread may do it."""

import sys
from typing import Literal, TypeVar

import msgspec

from roost.model import wire
from roost.model.item import Item, check, is_open_call, preview

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

T = TypeVar("T")
Role = Literal["prompt", "open call"]

_PLAIN_BYTES = 2048  # compressing less takes more time than it is worth
_PREVIEWED_BYTES = 64 * 1024  # the preview of less is quickly cut from the whole
_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.min_match: 7,  # quicker, and no larger
    zstd.CompressionParameter.checksum_flag: 1,
}
_USUAL_END = wire.encode(Item("", 0, "user")).partition(b'"call":null')[2]
"""The last fields, at their defaults. A short row leaves them out, as they would be a quarter of it."""
_compressor = zstd.ZstdCompressor(options=_OPTIONS)


class Row(msgspec.Struct, array_like=True, gc=False):
    id: str
    at: float
    position: int
    """0 puts it at the end."""
    undoes: str | None
    size: int
    """The bytes of its JSON."""
    role: Role | None
    """Marks the items that are looked for among all those of a conversation."""
    preview: bytes | None
    """Only a very long item has one, so that a page never reads much more than it shows."""
    body: bytes


def row_of(item: Item) -> Row:
    """An item's row. Raises for one that could not be read back, which would later count as damage."""
    check(item)
    data = wire.encode(item)
    role: Role | None = "prompt" if item.kind == "user" else "open call" if is_open_call(item) else None
    short = preview(item) if len(data) > _PREVIEWED_BYTES else item
    cut = None if short is item else _body(wire.encode(short))
    return Row(item.id, item.at, item.position, item.undoes, len(data), role, cut, _body(data))


def item_in(body: bytes) -> Item:
    """The item in a row's body or preview. Its position is not set: that is a column of its own."""
    return decoded(body, Item)


def decoded(body: bytes, shape: type[T]) -> T:
    """The fields that `shape` has, of a body or of its JSON. Any damage raises `DecodeError`."""
    try:
        return wire.decode(json_in(body), shape)
    except UnicodeError as error:
        raise wire.DecodeError(str(error)) from error


def json_in(body: bytes) -> bytes:
    return body if isinstance(body, bytes) and body.startswith(b"{") else decompressed(body)


def compressed(data: bytes) -> bytes:
    """The data as one frame of Zstandard, with a checksum."""
    return _compressor.compress(data, _compressor.FLUSH_FRAME)


def decompressed(frame: bytes) -> bytes:
    """The data of a whole frame. Any damage raises `DecodeError`."""
    try:
        data = (decompressor := zstd.ZstdDecompressor()).decompress(frame)
    except (zstd.ZstdError, TypeError) as error:
        raise wire.DecodeError(str(error)) from error
    if decompressor.unused_data or not decompressor.eof:
        raise wire.DecodeError("compressed data has the wrong length")
    return data


def _body(data: bytes) -> bytes:
    if len(data) > _PLAIN_BYTES:
        return compressed(data)
    return data[: -len(_USUAL_END)] + b"}" if data.endswith(_USUAL_END) else data
