import os

import pytest

from iserca_app.system_libraries import obstacle

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("PYTEST_QT_API", "pyside6")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the tests themselves run side by side

# On a bare Linux the library can still be tested. CI installs what Qt needs, and skips nothing.
_NO_QT = None if os.environ.get("CI") else obstacle()
pytest_plugins = ["model_hub"] if _NO_QT else ["model_hub", "pytestqt.plugin"]
collect_ignore = ["app"] if _NO_QT else []


def pytest_terminal_summary(terminalreporter):
    if _NO_QT:
        terminalreporter.write_line(f"The window was not tested. {_NO_QT}", yellow=True)


@pytest.fixture(scope="session", autouse=True)
def _keep_out_of_the_user_s_data_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ISERCA_HOME", str(tmp_path_factory.mktemp("home")))
        yield
