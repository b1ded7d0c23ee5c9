"""All of the engine that the app may import. It takes names, and gives plain values.

This module and `workspace` import nothing slow, and `data` imports no torch.
"""

import re

from .. import errors
from ..errors import LinkLensError, Message, UsageError, memory_reported
from ..store.workspace import workspace_folder

__all__ = ["Message", "UsageError", "for_page", "memory_reported"]


def for_page(said: str | LinkLensError) -> str:
    """An error or a note in a page's wording, without the folder in which the server keeps an upload."""
    folder = re.escape(str(workspace_folder()))
    graph = r"(?:graphs[\\/][^\\/]+|jobs[\\/]\d+[\\/]inputs[\\/]graph)"
    kept = rf"{folder}[\\/](?:uploads[\\/]\w+[\\/]|{graph}[\\/][\w-]+[\\/])?"
    return re.sub(kept, "", errors.for_page(said))
