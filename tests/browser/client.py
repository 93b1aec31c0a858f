"""A Streamlit client with no browser: the same websocket and messages, light enough to run thirty of."""

import json
from urllib.parse import urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect


class Client:
    @classmethod
    async def arrive(cls, url, page="", headers=None, **link):
        client = cls()
        client.socket = await connect(
            f"ws{url.removeprefix('http')}/_stcore/stream",
            subprotocols=["streamlit"],
            additional_headers=headers,
            max_size=None,
            compression=None,
            proxy=None,
            open_timeout=120,
            ping_interval=None,
        )
        client.page, client.link = page, urlencode(link)
        await client.rerun()
        return client

    async def rerun(self, key=None, **value):
        """After a change to the widget with that key. Returns once the page is complete."""
        request = BackMsg()
        request.rerun_script.query_string, request.rerun_script.page_name = self.link, self.page
        if key:
            widget = next(e.id for e in self.elements if getattr(e, "id", "").endswith(f"-{key}"))
            request.rerun_script.widget_states.widgets.add(id=widget, **value)
        await self.socket.send(request.SerializeToString())
        self.elements = []
        async for data in self.socket:
            message = ForwardMsg.FromString(data)
            if kind := message.delta.new_element.WhichOneof("type"):
                assert kind != "exception"
                self.elements.append(getattr(message.delta.new_element, kind))
            elif message.HasField("page_info_changed"):
                self.link = message.page_info_changed.query_string
            elif message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return

    async def type(self, text):
        """Returns the sentence that the viewer was sent to draw."""
        await self.rerun("text", string_value=text)
        data = next(e.bytes for e in self.elements if getattr(e, "component_name", "") == "viewer")
        header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
        return json.loads(header["__metadata__"]["tree"])["overview"]["text"]

    @property
    def html(self):
        return "".join(getattr(element, "body", "") for element in self.elements)
