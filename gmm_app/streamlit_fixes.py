"""What a Streamlit server does by default, and has no setting for."""

import gc
import time
from functools import cache

from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.runtime.media_file_manager import MediaFileMetadata

DOWNLOAD_SECONDS = 20


@cache
def apply() -> None:
    # It asks a web service for the external address: to print it, and to judge an origin.
    net_util.get_external_ip = cache(lambda: None)

    # Its web server writes an upload of over 1 MB to a temporary file. 0 means never.
    MultiPartParser.spool_max_size = 0

    # A full garbage collection walks the whole cache while every visitor waits: make it rare.
    gc.set_threshold(2000, 10, 100)

    # It drops a generated download once any two runs have ended: in a full hall, before the
    # browser has asked for it.
    mark = MediaFileMetadata.mark_for_delete

    def mark_when_old(file: MediaFileMetadata) -> None:
        now = time.monotonic()
        if now - vars(file).setdefault("unused_since", now) >= DOWNLOAD_SECONDS:
            mark(file)

    MediaFileMetadata.mark_for_delete = mark_when_old  # type: ignore[method-assign, assignment]
