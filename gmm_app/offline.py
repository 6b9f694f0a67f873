"""The one request to another host that Streamlit has no setting for."""

from functools import cache

from streamlit import net_util


def keep_streamlit_local() -> None:
    """It asks a web service for the external address: to print it, and to judge an origin."""
    net_util.get_external_ip = cache(lambda: None)
