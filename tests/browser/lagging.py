"""Holds back the browser's requests for a new run, so that a test decides when each one arrives."""

import pytest

SLOW_NETWORK = """
const send = WebSocket.prototype.send, RERUN = 0x5a;
WebSocket.prototype.send = function (message) {
    const copy = message.slice();
    if (window.holding && copy[0] === RERUN) window.held.push(() => send.call(this, copy));
    else send.call(this, message);
};
"""


def hold(page):
    """The page must have been opened with SLOW_NETWORK as an init script."""
    page.evaluate("() => { window.held = []; window.holding = true }")


def wait_until_held(page, requests):
    for _ in range(600):
        if page.evaluate("held.length") == requests:
            return
        page.wait_for_timeout(100)
    pytest.fail(f"the browser did not make {requests} requests")


def send_first(page):
    page.evaluate("() => { window.holding = false; held[0]() }")


def send_rest(page):
    page.evaluate("() => held.slice(1).forEach(send => send())")
