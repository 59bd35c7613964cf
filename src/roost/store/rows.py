"""An item as the table of items keeps it. Nothing here touches the database, so any thread may do it.

A body is the item's JSON, compressed if it is long. A long text follows it on the next line, as it is,
which is much quicker to write and to index than a JSON string.
"""

import sys
from typing import Literal, TypeVar

import msgspec

from roost.model import wire
from roost.model.item import Item, check, is_open_call, preview
from roost.store.words import Texts

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

T = TypeVar("T", Item, Texts)
Role = Literal["prompt", "open call"]

_PLAIN_BYTES = 2048  # compressing less takes more time than it is worth
_QUOTED_CHARS = 500
_PREVIEWED_BYTES = 64 * 1024  # the preview of less is quickly cut from the whole
_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.min_match: 7,  # quicker, and hardly larger
    zstd.CompressionParameter.checksum_flag: 1,
}
_USUAL_END = wire.encode(Item("", 0, "user")).partition(b'"call":null')[2]
"""The last fields, at their defaults. They are left out, as they would be a quarter of a short row."""
_compressor = zstd.ZstdCompressor(options=_OPTIONS)


class Row(msgspec.Struct, array_like=True, gc=False):
    id: str
    at: float
    position: int
    """0 puts it at the end."""
    undoes: str | None
    size: int
    """The bytes of its body, uncompressed."""
    role: Role | None
    """Marks the items that are looked for among all those of a conversation."""
    preview: bytes | None
    """Only a very long item has one, so that a page never reads much more than it shows."""
    body: bytes


def row_of(item: Item) -> Row:
    """An item's row. Raises for one that could not be read back, which would later count as damage."""
    check(item)
    data = _content(item)
    role: Role | None = "prompt" if item.kind == "user" else "open call" if is_open_call(item) else None
    short = preview(item) if len(data) > _PREVIEWED_BYTES else item
    cut = None if short is item else _body(_content(short))
    return Row(item.id, item.at, item.position, item.undoes, len(data), role, cut, _body(data))


def item_in(body: bytes) -> Item:
    """The item in a row's body or preview. Its position is not set: that is a column of its own."""
    return decoded(body, Item)


def decoded(body: bytes, shape: type[T]) -> T:
    """The fields that `shape` has, of a body that may be compressed. Any damage raises `DecodeError`."""
    data, _, text = uncompressed(body).partition(b"\n")
    try:
        fields = wire.decode(data, shape)
        if text:
            fields.text = text.decode()
    except UnicodeError as error:
        raise wire.DecodeError(str(error)) from error
    return fields


def uncompressed(body: bytes) -> bytes:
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


def _content(item: Item) -> bytes:
    is_long = len(item.text) > _QUOTED_CHARS
    data = wire.encode(item.but(text="") if is_long else item)
    if data.endswith(_USUAL_END):
        data = data[: -len(_USUAL_END)] + b"}"
    return b"\n".join((data, item.text.encode())) if is_long else data


def _body(data: bytes) -> bytes:
    return compressed(data) if len(data) > _PLAIN_BYTES else data
