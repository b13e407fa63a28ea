"""Looking at folders, which other processes may be changing."""

import glob
import os
from pathlib import Path


def matching(folder: Path, pattern: str) -> list[Path]:
    """`Path.glob`, which before Python 3.13 raises if a subfolder is deleted while it looks."""
    return [folder / name for name in glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=True)]


def is_work_tree(folder: Path) -> bool:
    """Whether it is the top of one. Git passes over an empty `.git`, such as a sandbox makes to mount on."""
    return os.path.isfile(folder / ".git") or os.path.exists(folder / ".git/HEAD")
