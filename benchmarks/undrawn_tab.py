"""What a tab on another machine is to the server: the same requests at the same pace, with nothing drawn."""

import time
from contextlib import suppress
from threading import Event

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

PATIENCE_SECONDS = 300


class UndrawnTab:
    def __init__(self, address: str, study: int) -> None:
        self.refreshes = 0
        self.faults: list[str] = []
        self._page = {"page_name": "study", "query_string": f"id={study}"}
        self._timer: tuple[float, str] | None = None  # the interval and the fragment that the page asked for
        self._stream = connect(f"ws://{address}/_stcore/stream", proxy=None, max_size=None, open_timeout=60)
        self._ask()
        while not self._read(PATIENCE_SECONDS).HasField("script_finished"):
            pass

    def watch(self, until: Event) -> None:
        """Keep the page's refresh going. Unlike a busy browser, it never falls behind."""
        while self._timer and not until.is_set():
            due = time.monotonic() + self._timer[0]
            with suppress(TimeoutError):
                while (left := due - time.monotonic()) > 0:
                    self._read(left)
            self._ask(fragment_id=self._timer[1], is_auto_rerun=True)

    def close(self) -> None:
        self._stream.close()

    def _ask(self, **more: str | bool) -> None:
        self._stream.send(BackMsg(rerun_script=self._page | more).SerializeToString())

    def _read(self, seconds: float) -> ForwardMsg:
        message = ForwardMsg.FromString(self._stream.recv(seconds, decode=False))
        if message.HasField("auto_rerun"):
            self._timer = message.auto_rerun.interval, message.auto_rerun.fragment_id
        if message.delta.new_element.HasField("exception"):
            self.faults.append("a tab shows a fault")
        self.refreshes += message.HasField("script_finished")
        return message
