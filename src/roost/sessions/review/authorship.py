"""Which uncommitted files of a checkout a session wrote, going by when they changed. All of this blocks."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from roost.model.errors import NotFound
from roost.model.timeline import Timeline
from roost.sessions.review.album import Album, Page
from roost.sessions.review.snapshots import passing_store


@dataclass
class Author:
    """A session, with all that is known of its work."""

    session: str
    timeline: Timeline
    album: Album
    edits: str
    """Its recent commands, and the names in its recent edits."""

    def files(self, root: Path, now: Page | None, others: Sequence["Author"]) -> tuple[set[str], set[str]]:
        """The uncommitted files that it changed, and those that anyone else may have.

        A file that changed while one of the `others` was at work too counts only if its own calls name it.
        """
        own: set[str] = set()
        foreign: set[str] = set()
        seen_until = None
        for page, until in [*self._pages(root), *([(now, 0.0)] if now else [])]:
            for path, at in page.changed.items():
                span = self.timeline.span_at(at)
                rivals = [other for other in others if other.timeline.span_at(at)]
                if span and seen_until and (not rivals or self._names(path)):
                    own.add(path)
                    is_sure = not span.missed and (
                        seen_until >= span.began or self.timeline.starts_true(span)
                    )
                    if is_sure and not any(other._names(path) for other in rivals):
                        continue
                foreign.add(path)
            if seen_until is None:
                foreign.update(page.uncommitted)
            own.intersection_update(page.uncommitted)
            foreign.intersection_update(page.uncommitted)
            seen_until = until
        return own, foreign

    def look(self, root: Path) -> Page:
        """The checkout as it is now, against the newest snapshot."""
        with passing_store(root, self.timeline.trusted or (), beside=self.album.objects) as store:
            return self.album.look(store, next(reversed(self.timeline.moments), None))

    def _pages(self, root: Path) -> list[tuple[Page, float]]:
        pages: list[tuple[Page, float]] = []
        for moment in self.timeline.moments:
            try:
                pages.append((self.album.page(moment, root), moment.until))
            except NotFound:
                pages.clear()
        return pages

    def _names(self, path: str) -> bool:
        return bool(re.search(rf"(?<![\w.-]){re.escape(os.path.basename(path))}(?![\w.-])", self.edits))
