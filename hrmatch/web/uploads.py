"""Files that come with a request."""

from collections.abc import Iterable

from fastapi import UploadFile

from hrmatch.documents import Upload
from hrmatch.errors import InputError

MOST_FILES = 10_000


async def uploaded(files: Iterable[UploadFile]) -> list[Upload]:
    """Read now, since a task outlives its request. A form with no file chosen sends one without a name."""
    uploads = [Upload(file.filename, await file.read()) for file in files if file.filename]
    if not uploads:
        raise InputError("No file came with the request. Choose at least one.")
    return uploads
