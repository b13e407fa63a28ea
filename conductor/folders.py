"""Looking through folders that other processes are changing."""

import glob
from pathlib import Path


def matching(folder: Path, pattern: str) -> list[Path]:
    """`Path.glob`, which before Python 3.13 raises if a subfolder is deleted while it looks."""
    return [folder / name for name in glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=True)]
