import os

import pytest
from hypothesis import settings

from mcreport.api.threads import one_thread
from tests.studies import PUBLIC_REFERENCE

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

# Public data sets cannot ship with the project, so their tests run only where a copy lies beside it.
collect_ignore = (
    []
    if PUBLIC_REFERENCE.is_dir()
    else ["peers/test_public_data.py", "peers/test_clia_reference.py", "stats/test_binary_survivors.py"]
)


def pytest_collection_modifyitems(items):
    if not PUBLIC_REFERENCE.is_dir():
        items[:] = [item for item in items if not item.get_closest_marker("public_data")]


@pytest.fixture(autouse=True, scope="session")
def _one_blas_thread():
    """Parallel test workers already use every core."""
    with one_thread():
        yield


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("MCREPORT_TESTS_FORBID_SKIPS"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
