"""What a terminal shows, kept by libghostty-vt. Nothing else in Roost touches that library."""

import asyncio
import re
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from itertools import groupby
from typing import Any, NamedTuple, Self

from pyghostty import GhosttyError, Terminal, ffi, lib
from pyghostty import __version__ as library_version
from pyghostty.core import check, init_sized

from roost.terminal import backlog
from roost.terminal.backlog import Backlog

SAVE_FORMAT = f"pyghostty {library_version}"
SCROLLBACK_LINES = 10_000
PROMPT_BYTES = 2048  # no more than this starts no backlog; it takes about 50 µs
FOREGROUND = (220, 220, 220)
BACKGROUND = (16, 16, 16)

_LIMITS = {
    "SCROLLBACK_MAX_LINES": SCROLLBACK_LINES,
    "SCROLLBACK_MAX_BYTES": 24 << 20,  # the default keeps only about 700 lines
    "CONTINUATION_MAX_BYTES": 1 << 20,  # without it, saving inside an escape sequence fails
    "KITTY_IMAGE_STORAGE_LIMIT": 0,  # snapshots carry no images, so do not offer them
}
_LEADING_MODES = re.compile(rb"\A(?:\x1b\[\??\d+[hl])*")
_MARGINS = re.compile(rb"\x1b\[\d+;\d+[rs]")
_SHORT_HISTORY = 300  # lines that are quicker to format than to hand to a thread


class Cell(NamedTuple):
    """One column. A blank has a space as its text, and the second half of a wide character has none."""

    text: str
    faint: bool
    inverse: bool
    italic: bool
    default_colour: bool


class Screen:
    """A terminal's rows, scrollback and modes, as its program's output has left them.

    A flood of plain output waits in a `Backlog`. Whatever reads or changes the screen takes that first.
    """

    def __init__(self, cols: int, rows: int) -> None:
        self._adopt(Terminal(cols, rows, fg=FOREGROUND, bg=BACKGROUND))

    def _adopt(self, terminal: Any) -> None:
        self._lagging, self._backlog = terminal, Backlog()
        self._kept_lines = 0
        self._text: str | None = None  # a driver reads it several times between two changes
        # Not `terminal.on_reply`: its reference cycle would keep megabytes until a full collection.
        self._replies: list[bytes] = []
        self._replies_handle = ffi.new_handle(self._replies)
        self._set("USERDATA", self._replies_handle)
        self._set("WRITE_PTY", _on_reply)
        for name, limit in _LIMITS.items():
            self._set(name, ffi.new("size_t*", limit))
        self._set("SIZE", _on_size_query)

    @property
    def _terminal(self) -> Any:
        self.catch_up()
        return self._lagging

    @property
    def _handle(self) -> Any:
        return self._terminal._t[0]

    def _set(self, option: str, value: Any) -> None:
        key = getattr(lib, f"GHOSTTY_TERMINAL_OPT_{option}")
        check(lib.ghostty_terminal_set(self._handle, key, value), option)

    def feed(self, data: bytes) -> bytes:
        """Take output, and return the answers to any queries in it."""
        self._text = None
        if (self._backlog.size or len(data) > PROMPT_BYTES) and backlog.is_plain(data) and self._can_wait():
            for due in self._backlog.add(data, self._kept_lines):
                self._write(due)
            return b""
        if self._backlog.size:
            self.catch_up()
        self._write(data)
        return self._take_replies() if self._replies else b""

    @property
    def is_behind(self) -> bool:
        return bool(self._backlog.size)

    def catch_up(self, size: int = backlog.LIMIT) -> None:
        """Take about so many bytes of the backlog; by default all."""
        while size > 0 and self._backlog.size:
            self._write(due := self._backlog.take(size))
            size -= len(due)

    def _write(self, data: bytes) -> None:
        lib.ghostty_terminal_vt_write(self._lagging._t[0], data, len(data))

    def _can_wait(self) -> bool:
        """Whether plain output would scroll the whole screen: no sequence is open, and no margin is set."""
        if self._backlog.size:
            return True
        corner = init_sized("GhosttySelection")
        corner.start = corner.end = self._terminal.ref(0, 0)[0]
        self._kept_lines = SCROLLBACK_LINES + 2 * self.size[1]  # the first rows are written over old ones
        is_between_sequences = self._terminal.get("vt_ground", "bool")
        return is_between_sequences and not _MARGINS.search(self._format(state=True, selection=corner))

    def resize(self, cols: int, rows: int) -> bytes:
        """Change the size, and return the report for a program that has asked to hear of that."""
        self._text = None
        self._terminal.resize(cols, rows)
        return self._take_replies()

    def _take_replies(self) -> bytes:
        replies = b"".join(self._replies)
        self._replies.clear()
        return replies

    @property
    def size(self) -> tuple[int, int]:
        return self._lagging.get("cols"), self._lagging.get("rows")

    @property
    def cursor(self) -> tuple[int, int]:
        return self._terminal.get("cursor_x"), self._terminal.get("cursor_y")

    @property
    def title(self) -> str:
        title, handle = ffi.new("GhosttyString*"), self._lagging._t[0]  # plain output changes no title
        check(lib.ghostty_terminal_get(handle, lib.GHOSTTY_TERMINAL_DATA_TITLE, title), "title")
        return bytes(ffi.buffer(title.ptr, title.len)).decode(errors="replace") if title.len else ""

    @property
    def bracketed_paste(self) -> bool:
        return bool(self._terminal.mode(2004))

    def text(self) -> str:
        """The visible rows, without trailing blanks."""
        if self._text is None:
            self._text = str(self._terminal.text())
        return self._text

    def lines(self) -> list[str]:
        """One string for each visible row, so that `lines()[y]` is the row of `cursor` and `cells`."""
        lines = self.text().split("\n")
        return lines + [""] * (self.size[1] - len(lines))

    def contents(self) -> str:
        """Scrollback and screen, with wrapped lines joined."""
        return str(self._terminal.contents())

    def cells(self, row: int) -> list[Cell]:
        cols, rows = self.size
        if not 0 <= row < rows:
            raise IndexError(f"row {row} of {rows}")
        place, style = self._terminal.ref(0, row), init_sized("GhosttyStyle")
        cell, width = ffi.new("GhosttyCell*"), ffi.new("GhosttyCellWide*")
        read_cell = lib.ghostty_grid_ref_cell
        points, count = ffi.new("uint32_t[]", 64), ffi.new("size_t*")
        cells = []
        for place.x in range(cols):
            read_cell(place, cell)
            if simple := _simple_cell(cell[0]):
                cells.append(simple)
                continue
            lib.ghostty_grid_ref_style(place, style)
            lib.ghostty_cell_get(cell[0], lib.GHOSTTY_CELL_DATA_WIDE, width)
            if lib.ghostty_grid_ref_graphemes(place, points, len(points), count):
                text = "\N{REPLACEMENT CHARACTER}"  # more combining marks than any script has
            elif width[0] == lib.GHOSTTY_CELL_WIDE_SPACER_TAIL:
                text = ""
            else:
                text = "".join(map(chr, points[0 : count[0]])) or " "
            plain = style.fg_color.tag == lib.GHOSTTY_STYLE_COLOR_NONE
            cells.append(Cell(text, style.faint, style.inverse, style.italic, plain))
        return cells

    def compress(self) -> None:
        """Shrink the scrollback to about a tenth. Reading it undoes that, so call this when idle."""
        result = ffi.new("GhosttyTerminalCompressionResult*")
        lib.ghostty_terminal_compress(self._handle, lib.GHOSTTY_TERMINAL_COMPRESSION_MODE_FULL, result)

    def save(self) -> bytes | None:
        """The exact state, in SAVE_FORMAT.

        The library cannot save while a wide character that a resize cut in half is on the alternate screen.
        """
        try:
            return _take(lambda *out: lib.ghostty_snapshot_encode_alloc(self._handle, ffi.NULL, *out))
        except GhosttyError:
            return None

    @classmethod
    def load(cls, saved: bytes) -> Self:
        """The screen that `save` gave these bytes for. Raises ValueError if they are not such."""
        decoder, handle = ffi.new("GhosttySnapshotDecoder*"), ffi.new("GhosttyTerminal*")
        try:
            check(lib.ghostty_snapshot_decoder_new_buf(ffi.NULL, decoder, saved, len(saved)), "open")
            retain = lib.GHOSTTY_SNAPSHOT_DECODER_OPT_RETAIN_CONTINUATION
            check(lib.ghostty_snapshot_decoder_set(decoder[0], retain, ffi.new("bool*", True)), "retain")
            check(lib.ghostty_snapshot_decoder_decode(decoder[0], handle), "decode")
        except GhosttyError as error:
            raise ValueError(f"not a saved screen: {error}") from error
        finally:
            lib.ghostty_snapshot_decoder_free(decoder[0])
        terminal = Terminal.__new__(Terminal)
        terminal._t, terminal._cb_err = handle, None
        terminal._free = weakref.finalize(terminal, lib.ghostty_terminal_free, handle[0])
        screen = cls.__new__(cls)
        screen._adopt(terminal)
        return screen

    def snapshot(self) -> bytes:
        """Bytes that bring a fresh terminal of this size to this state, scrollback and modes included."""
        drawing = self._draw_active()
        if self._terminal.get("active_screen", "int") and (saved := self.save()):
            # The formatter sees only the active screen, so read the one behind it from a copy.
            behind = self.load(saved)
            behind.feed(b"\x18")
            for mode in filter(self._terminal.mode, (1049, 1047, 47)):
                behind.feed(b"\x1b[?%dl" % mode)
            drawing = behind._draw_active() + b"\x1b[0m\x1b7\x1b[r\x1b8" + drawing
        if title := "".join(filter(str.isprintable, self.title)):
            drawing += b"\x1b]2;%b\x07" % title.encode()
        with suppress(GhosttyError):  # output may have stopped inside a character or a sequence
            drawing += _take(
                lambda *out: lib.ghostty_terminal_continuation_alloc(self._handle, ffi.NULL, *out)
            )
        return drawing

    def snapshot_in_background(self) -> asyncio.Future[bytes]:
        """The snapshot of this moment. A long history is formatted from a copy, in a thread."""
        loop = asyncio.get_running_loop()
        alternate = self._terminal.get("active_screen", "int")
        short = not alternate and self._terminal.get("scrollback_rows", "size_t") <= _SHORT_HISTORY
        if not short and (saved := self.save()):
            return loop.run_in_executor(None, lambda: self.load(saved).snapshot())
        ready: asyncio.Future[bytes] = loop.create_future()
        ready.set_result(self.snapshot())
        return ready

    def outline(self) -> bytes:
        """Bytes for the visible rows and the modes alone. Any version of the library can read them."""
        cols, rows = self.size
        visible = init_sized("GhosttySelection")
        visible.start, visible.end = self._terminal.ref(0, 0)[0], self._terminal.ref(cols - 1, rows - 1)[0]
        return self._format(state=True, selection=visible)

    def _draw_active(self) -> bytes:
        whole, body = self._format(state=True), self._format(state=False)
        start = whole.index(body, len(whole) - len(_LEADING_MODES.sub(b"", whole, 1)))
        modes, state = whole[:start], whole[start + len(body) :]
        if self._terminal.get("scrollback_rows", "size_t"):
            # The formatter drops trailing blank rows, which would pull scrollback into view.
            text = self.text()
            body += b"\x1b[0m" + b"\r\n" * (self.size[1] - (text.count("\n") + 1 if text else 0))
        body += b"".join(self._draw_gaps(row) for row in range(self.size[1]))
        if b"\x1b[?7l" in modes:  # the body relies on wrapping
            modes, body = modes.replace(b"\x1b[?7l", b""), body + b"\x1b[?7l"
        modes = modes.replace(b"\x1b[?2048h", b"")  # size reports are the daemon's to give
        return modes + b"\x1b[H" + body + state

    def _draw_gaps(self, row: int) -> bytes:
        """Bytes that restyle a row's empty cells. The formatter styles them like the text before them."""
        place, cell = self._terminal.ref(0, row), ffi.new("GhosttyCell*")
        styles: list[bytes | None] = []
        after_style = False
        for place.x in range(self.size[0]):
            lib.ghostty_grid_ref_cell(place, cell)
            has_text, styled, background = _describe_cell(cell[0])
            after_style = styled if has_text else after_style
            styles.append(background if not has_text and (background or after_style) else None)
        drawing, column = b"", 1
        for style, run in groupby(styles):
            width = len(list(run))
            if style is not None:
                drawing += b"\x1b[%d;%dH\x1b[0%bm\x1b[%dX" % (row + 1, column, style, width)
            column += width
        return drawing

    def _format(self, state: bool, selection: Any = ffi.NULL) -> bytes:
        options = init_sized("GhosttyFormatterTerminalOptions")
        options.emit, options.unwrap, options.selection = lib.GHOSTTY_FORMATTER_FORMAT_VT, True, selection
        extra, screen = options.extra, options.extra.screen
        extra.modes = extra.scrolling_region = extra.keyboard = state
        screen.cursor = screen.style = screen.hyperlink = screen.kitty_keyboard = screen.charsets = state
        formatter = ffi.new("GhosttyFormatter*")
        check(lib.ghostty_formatter_terminal_new(ffi.NULL, formatter, self._handle, options[0]), "formatter")
        try:
            return _take(lambda *out: lib.ghostty_formatter_format_alloc(formatter[0], ffi.NULL, *out))
        finally:
            lib.ghostty_formatter_free(formatter[0])


def _of_cell(cell: int, name: str, kind: str) -> Any:
    value = ffi.new(f"{kind}*")
    lib.ghostty_cell_get(cell, getattr(lib, f"GHOSTTY_CELL_DATA_{name}"), value)
    return value[0]


@lru_cache(maxsize=1024)
def _simple_cell(cell: int) -> Cell | None:
    """A cell whose value says all about it, as most do. None if its style or text is kept elsewhere."""
    get = partial(_of_cell, cell)
    is_one_point = get("CONTENT_TAG", "GhosttyCellContentTag") == lib.GHOSTTY_CELL_CONTENT_CODEPOINT
    if not is_one_point or get("HAS_STYLING", "bool"):
        return None
    is_second_half = get("WIDE", "GhosttyCellWide") == lib.GHOSTTY_CELL_WIDE_SPACER_TAIL
    return Cell("" if is_second_half else chr(get("CODEPOINT", "uint32_t") or 32), False, False, False, True)


@lru_cache(maxsize=1024)
def _describe_cell(cell: int) -> tuple[bool, bool, bytes]:
    """Whether a cell holds (part of) a character, whether that is styled, and its SGR if it is erased."""
    get = partial(_of_cell, cell)
    content = get("CONTENT_TAG", "GhosttyCellContentTag")
    if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_PALETTE:
        return False, False, b";48;5;%d" % get("COLOR_PALETTE", "uint8_t")
    if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_RGB:
        colour = get("COLOR_RGB", "GhosttyColorRgb")
        return False, False, b";48;2;%d;%d;%d" % (colour.r, colour.g, colour.b)
    is_wide = get("WIDE", "GhosttyCellWide") != lib.GHOSTTY_CELL_WIDE_NARROW
    return get("HAS_TEXT", "bool") or is_wide, get("HAS_STYLING", "bool"), b""


def _take(allocate: Callable[..., int]) -> bytes:
    """Copy and free the bytes that a call of the library allocates."""
    pointer, length = ffi.new("uint8_t**"), ffi.new("size_t*")
    check(allocate(pointer, length), "allocate")
    try:
        return bytes(ffi.buffer(pointer[0], length[0])) if length[0] else b""
    finally:
        lib.ghostty_free(ffi.NULL, pointer[0], length[0])


def _keep_reply(handle: Any, replies: Any, data: Any, length: int) -> None:
    ffi.from_handle(replies).append(bytes(ffi.buffer(data, length)))


def _fill_size(handle: Any, _: Any, size: Any) -> bool:
    lib.ghostty_terminal_get(handle, lib.GHOSTTY_TERMINAL_DATA_COLS, ffi.addressof(size, "columns"))
    lib.ghostty_terminal_get(handle, lib.GHOSTTY_TERMINAL_DATA_ROWS, ffi.addressof(size, "rows"))
    size.cell_width, size.cell_height = 8, 16
    return True


_on_reply = ffi.callback("GhosttyTerminalWritePtyFn", _keep_reply)
_on_size_query = ffi.callback("GhosttyTerminalSizeFn", _fill_size)
