import subprocess
import sys

FAULTS = """
import sys, warnings
import pandas as pd
from streamlit.dataframe_util import convert_pandas_df_to_arrow_bytes
from streamlit.error_util import handle_user_script_exception
from streamlit.logger import get_logger
from streamlit.web.bootstrap import load_config_options
from app.access.logs import keep_data_out_of_logs
from app.server import options

keep_data_out_of_logs()
load_config_options(options("127.0.0.1", 8501))
cell = sys.argv[1]

def page():
    try:
        float(cell)
    except ValueError as error:
        raise KeyError(cell) from error

try:
    page()
except KeyError as error:
    handle_user_script_exception(error, lambda _: True)
convert_pandas_df_to_arrow_bytes(pd.DataFrame({cell: [1, cell]}))
get_logger("streamlit.widgets").warning("No option %s", cell)
warnings.warn(cell, RuntimeWarning)
"""


def test_a_fault_is_logged_with_its_kind_and_place_and_without_the_data():
    done = subprocess.run(
        [sys.executable, "-c", FAULTS, "Jane Roe"], capture_output=True, text=True, check=True
    )
    log = done.stdout + done.stderr
    assert "Jane Roe" not in log
    for sign in ("ValueError", "KeyError", "in page", "Conversion error", "No option", "RuntimeWarning"):
        assert sign in log
