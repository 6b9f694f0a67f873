"""A visitor without a browser: it speaks Streamlit's own protocol to a server on 127.0.0.1."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import requests
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

WIDGETS = ("number_input", "selectbox", "button", "file_uploader")


class Client:
    def __init__(
        self, socket: ClientConnection, http: requests.Session, url: str, page: str
    ) -> None:
        self.socket, self.http, self.url, self.page = socket, http, url, page
        self.widgets: dict[str, Any] = {}  # the last run's, by key without its language
        self.errors: list[str] = []
        self.session_id = ""
        self.held: set[str] = set()  # messages that a browser would not be sent again

    async def start(self, *changes: WidgetState, query: str = "") -> None:
        message = BackMsg()
        message.rerun_script.page_name, message.rerun_script.query_string = self.page, query
        message.rerun_script.widget_states.widgets.extend(changes)
        message.rerun_script.cached_message_hashes.extend(self.held)
        await self.socket.send(message.SerializeToString())

    async def run(self, *changes: WidgetState, query: str = "") -> float:
        """Seconds until the whole page has come back."""
        began = time.perf_counter()
        await self.start(*changes, query=query)
        self.widgets.clear()
        while True:
            message = await self._receive("script_finished")
            if message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return time.perf_counter() - began

    async def _receive(self, kind: str) -> ForwardMsg:
        while True:
            message = ForwardMsg.FromString(await self.socket.recv(decode=False))
            element = message.delta.new_element
            found = element.WhichOneof("type")
            if message.HasField("new_session"):
                self.session_id = message.new_session.initialize.session_id
            elif found in WIDGETS:
                widget = getattr(element, found)
                self.widgets[widget.id.split("-", 2)[2].removesuffix("-en")] = widget
            elif found == "exception" or (found == "alert" and element.alert.format == Alert.ERROR):
                self.errors.append(str(element))
            elif message.metadata.cacheable and found != "bidi_component":
                self.held.add(message.hash)
            if message.HasField(kind):
                return message

    async def upload(self, name: str, content: bytes) -> WidgetState:
        """Send a file, and return the change to the page's uploader that announces it."""
        message = BackMsg()
        message.file_urls_request.file_names.append(name)
        message.file_urls_request.session_id = self.session_id
        await self.socket.send(message.SerializeToString())
        (urls,) = (await self._receive("file_urls_response")).file_urls_response.file_urls
        response = await asyncio.to_thread(
            self.http.put,
            self.url + urls.upload_url.lstrip("/"),
            files={"file": (name, content)},
            headers={"X-Xsrftoken": self.http.cookies["_streamlit_xsrf"]},
        )
        response.raise_for_status()
        uploader = next(w for w in self.widgets.values() if w.DESCRIPTOR.name == "FileUploader")
        change = WidgetState(id=uploader.id)
        change.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(content), file_id=urls.file_id, file_urls=urls
        )
        return change


@asynccontextmanager
async def visiting(url: str, page: str) -> AsyncIterator[Client]:
    with requests.Session() as http:
        http.trust_env = False
        await asyncio.to_thread(
            http.get, url + "_stcore/health"
        )  # for the cookie that uploads need
        address = url.replace("http", "ws", 1) + "_stcore/stream"
        options: dict[str, Any] = {"max_size": None, "proxy": None, "compression": None}
        async with connect(address, subprotocols=["streamlit"], **options) as socket:
            yield Client(socket, http, url, page)
