"""Attached images: which files are ones that models read, and smaller copies to show. All of it blocks."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from roost.model import limits
from roost.model.errors import Invalid, TooLarge

if TYPE_CHECKING:
    from PIL.Image import Image

MEDIA_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
_FORMATS = {"PNG": ".png", "JPEG": ".jpg", "MPO": ".jpg", "GIF": ".gif", "WEBP": ".webp"}

# Anthropic's API refuses an image over 5 MB in Base64, or over 2,000 pixels once a conversation has many.
# A refused image stays in the conversation, and so fails every later turn too.
_MOST_BYTES = 3_700_000
_MOST_SIDE = 2000
_ORIENTATION = 0x0112


def media_type(path: Path) -> str:
    return MEDIA_TYPES.get(path.suffix.lower(), "")


def made_readable(path: Path) -> Path:
    """A file that is named as an image, once it is upright, small enough for a model, and rightly named."""
    with _opened(path) as image:
        suffix = _FORMATS[image.format or ""]
        is_fit = max(image.size) <= _MOST_SIDE and path.stat().st_size <= _MOST_BYTES
        if is_fit and image.getexif().get(_ORIENTATION, 1) == 1:
            image.load()
        else:
            content, suffix = _encoded(image, _MOST_SIDE)
            path.write_bytes(content)
    return path if MEDIA_TYPES[suffix] == media_type(path) else path.rename(path.with_suffix(suffix))


def scaled(path: Path, side: int) -> tuple[bytes, str]:
    """A PNG or a JPEG of at most `side` pixels each way, and its media type."""
    with _opened(path) as image:
        content, suffix = _encoded(image, side)
    return content, MEDIA_TYPES[suffix]


@contextmanager
def _opened(path: Path) -> Iterator["Image"]:
    from PIL import Image  # 10 MB that most daemons never need

    too_large = TooLarge(f"{path.name} has over {limits.IMAGE_PIXELS // 10**6} megapixels. Scale it down.")
    try:
        with Image.open(path, formats=["PNG", "JPEG", "GIF", "WEBP"]) as image:
            if image.width * image.height > limits.IMAGE_PIXELS:
                raise too_large
            yield image
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise Invalid(f"{path.name} cannot be read as an image. Save it again as PNG or JPEG.") from error


def _encoded(image: "Image", side: int) -> tuple[bytes, str]:
    from PIL import ImageOps

    is_photo = image.format in ("JPEG", "MPO")
    image.thumbnail((side, side))
    image = ImageOps.exif_transpose(image)
    if not is_photo:
        image.save(content := io.BytesIO(), "PNG")
        if content.tell() <= _MOST_BYTES:
            return content.getvalue(), ".png"
    image.convert("RGB").save(content := io.BytesIO(), "JPEG", quality=85)
    return content.getvalue(), ".jpg"
