"""A session's own temp folder."""

import os
import zlib
from contextlib import suppress


def path_for(session_folder: str | os.PathLike[str]) -> str:
    """Short, since a socket's path has little room. Whoever clears up after a killed session can work it out too."""
    shared = os.environ.get("TMPDIR", "")
    if not os.path.isabs(shared) or not os.access(shared, os.W_OK):
        shared = "/tmp"
    name = os.fsencode(session_folder)
    return os.path.join(shared, f"conductor-{zlib.crc32(name):08x}{zlib.crc32(name[::-1]):08x}")


def remove(session_folder: str | os.PathLike[str]) -> None:
    path = path_for(session_folder)
    try:
        os.rmdir(path)
    except FileNotFoundError:
        pass
    except OSError:
        import shutil  # slow to load, and most sessions leave nothing

        for folder, subfolders, _ in os.walk(path):
            for name in subfolders:  # some tools make read-only folders
                with suppress(OSError):
                    if not os.path.islink(subfolder := os.path.join(folder, name)):
                        os.chmod(subfolder, 0o700)
        shutil.rmtree(path, ignore_errors=True)
