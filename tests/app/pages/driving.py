"""Drives the dashboard with Streamlit's AppTest, by the words that a person sees."""

import re
from unittest.mock import patch

from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from db.studies import get_study, list_studies

HOSTILE = ("=1+1", "<b>", "[a](b)", "a.b")


def visit(name, /, **query):
    app = AppTest.from_string("from app.dashboard import main\nmain()", default_timeout=120)
    # AppTest can only switch to a page that is a file.
    app._page_hash = calc_hash(name)
    # Otherwise each AppTest searches all the installed packages for components, of which we use none.
    app._bidi_component_manager = BidiComponentManager()
    app.query_params.update({key: str(value) for key, value in query.items()})
    return run(app)


def run(app_or_widget):
    app = app_or_widget.run()
    assert not app.exception, app.exception[0].message
    return app


def shown(markdown):
    return re.sub(r"\\(.)", r"\1", markdown).replace("\u2060", "")


def widget(widgets, label, nth=0):
    return [one for one in widgets if re.fullmatch(rf"{re.escape(label)}( :.*)?", shown(one.label))][nth]


def notes(app, label):
    """The captions under a control in the front of the New study form."""
    front = next(one for one in app.main if getattr(one, "key", None) == "decision")
    for cell in next(one for one in front if one.type == "grid_container").children.values():
        if any(shown(getattr(one, "label", "")) == label for one in cell):
            return [shown(caption.value) for caption in cell.caption]
    raise AssertionError(f"{label} is not in front")


def enter(widgets, label, value, nth=0):
    return run(widget(widgets, label, nth).set_value(value))


def click(app, label):
    return run(widget(app.button, label).click())


def downloaded(app, label):
    """The bytes that a click on a download sends to the browser."""
    with patch("app.display.runtime") as runtime:
        add = runtime.get_instance().media_file_mgr.add
        add.return_value = "/file"
        click(app, label)
    return add.call_args.args[0]


def upload(app, label, name, content):
    content = content if isinstance(content, bytes) else content.to_csv(index=False).encode()
    return enter(app.file_uploader, label, (name, content, "application/octet-stream"))


def errors(app):
    return [shown(error.value) for error in app.error]


def tables(app):
    return [table.value.map(shown).rename(columns=shown) for table in app.table]


def launched(app, home):
    """Click Launch, and return the study that it queued."""
    before = len(list_studies(home))
    refused = errors(click(app, "Launch"))
    assert not refused, refused
    studies = list_studies(home)
    assert len(studies) == before + 1
    return get_study(home, studies[0].id).study
