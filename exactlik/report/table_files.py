"""Output files, written whole or not at all."""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path

from ..errors import InputError


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """Write beside the target, then rename, so that a failure leaves any earlier file as it was."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or device must not be replaced
            Path(path).write_bytes(content)
            return
        target = Path(path).resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".exactlik-") as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
