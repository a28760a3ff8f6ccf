"""One report of simulated data, built once for every test that only reads or copies it."""

import shutil

import pytest

import mcreport
from tests.record.records import study


@pytest.fixture(scope="session")
def genuine(tmp_path_factory):
    folder = study(tmp_path_factory.mktemp("study"))
    return mcreport.build(folder, folder / "report", engine="builtin")


@pytest.fixture
def record(genuine, tmp_path):
    return shutil.copytree(genuine.folder, tmp_path / "report")
