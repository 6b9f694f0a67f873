"""Two things that Streamlit has no setting for, and that would let data leave the process."""

from functools import cache

from starlette.formparsers import MultiPartParser
from streamlit import net_util


def keep_streamlit_local() -> None:
    # It asks a web service for the external address: to print it, and to judge an origin.
    net_util.get_external_ip = cache(lambda: None)
    # Its web server writes an upload of over 1 MB to a temporary file. 0 means never.
    MultiPartParser.spool_max_size = 0
