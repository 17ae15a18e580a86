"""The dashboard's web server: Streamlit under uvicorn, in this process."""

import os
import signal
import socket
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import streamlit as st
import uvicorn
from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.web.bootstrap import load_config_options

from app import dashboard
from app.access import visitor
from app.access.logs import keep_data_out_of_logs
from app.access.middleware import middleware
from app.access.settings import Access
from app.theme import THEME
from core.errors import InputError
from core.options import limits

_MB = 2**20
_PING_SECONDS = 30


def serve(home: Path, host: str, port: int, access: Access) -> None:
    """Serve the dashboard for a home folder, and return on SIGINT or SIGTERM."""
    access.check(host)
    os.environ["DFLBOARD_HOME"] = str(home)
    visitor.configure(access)
    keep_data_out_of_logs()
    MultiPartParser.spool_max_size = 0  # no limit, or else an upload over 1 MB would pass through the disk
    with _listen(host, port) as listener, ExitStack() as cleanup:
        port = listener.getsockname()[1]
        load_config_options(options(host, port, access.base_path))
        # Streamlit asks an outside service for this machine's address whenever a foreign origin connects,
        # and has no option against it.
        net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
        config = uvicorn.Config(
            st.App(dashboard.main, middleware=middleware(access, host, home)),
            log_level="warning",
            access_log=False,
            server_header=False,
            forwarded_allow_ips=list(access.trusted_proxies),
            ws_max_size=st.get_option("server.maxMessageSize") * _MB,
            ws_ping_interval=_PING_SECONDS,
            ws_ping_timeout=_PING_SECONDS,
            timeout_graceful_shutdown=3,
        )
        name = f"[{host}]" if ":" in host else host
        print(f"dflboard is at http://{name}:{port}{access.base_path}", file=sys.stderr)
        # Once stopped, uvicorn raises its signal again. That must not end the process before the workers.
        for number in (signal.SIGINT, signal.SIGTERM):
            handler = signal.signal(number, lambda *_: None)
            cleanup.callback(signal.signal, number, handler)
        uvicorn.Server(config).run([listener])


def options(host: str, port: int, base_path: str = "") -> dict[str, Any]:
    """Return Streamlit's options. Given in code, they win over any `.streamlit` folder that the user has."""
    return THEME | {
        "browser.gatherUsageStats": False,
        "client.allowedOrigins": [],
        "client.disableDataExport": True,  # its CSV would let a name run as a formula, unlike our downloads
        "client.showErrorDetails": "none",
        "client.showErrorLinks": False,
        "client.toolbarMode": "minimal",
        "global.developmentMode": False,
        "logger.enableRich": False,  # it would print exceptions in full, bypassing our log filter
        "runner.magicEnabled": False,
        "runner.postScriptGC": False,  # a full collection after each refresh costs more than the refresh
        "server.address": host,
        "server.allowedHosts": [],  # it covers only the WebSocket, and our middleware covers every route
        "server.baseUrlPath": base_path.lstrip("/"),
        "server.enableAgentApi": False,
        "server.enableCORS": True,
        "server.enableXsrfProtection": True,
        "server.fileWatcherType": "none",
        "server.headless": True,
        "server.maxCacheDataSize": "500mb",
        "server.maxUploadSize": limits.UPLOAD_MB.value,
        "server.port": port,
    }


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error}. Give another --host or --port.", code="unavailable"
        ) from None
