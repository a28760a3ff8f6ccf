"""What goes into the Windows zip."""

import runpy
from types import SimpleNamespace

import pytest

from tests.studies import ROOT

# By its path, since the name `packaging` belongs to a library.
contents = SimpleNamespace(**runpy.run_path(str(ROOT / "packaging" / "contents.py")))


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("python.exe", "python.exe"),
        ("DLLs/_ssl.pyd", "DLLs/_ssl.pyd"),
        ("Lib/unittest/mock.py", "Lib/unittest/mock.py"),
        ("Library/bin/ffi-8.dll", "ffi-8.dll"),
        ("Library/bin/openssl.exe", None),
        ("Lib/test/test_os.py", None),
        ("Lib/tkinter/ttk.py", None),
        ("python311.pdb", None),
    ],
)
def test_python_keeps_what_runs(name, place):
    assert contents.python_place(name) == place


def test_a_record_lists_only_the_files_shipped():
    kept = ["numpy/testing/__init__.py", '"mcreport/data/test/a,b.csv"', "a.dist-info/licenses/test/MIT"]
    dropped = ["numpy/tests/test_a.py", "numpy/lib/a.lib", "bin/f2py", "a.dist-info/direct_url.json"]

    def record(names):
        return "".join(f"{name},sha256=x,1\n" for name in names)

    assert contents.pruned_record(record(dropped + kept)) == record(kept)


def test_licences_are_told_from_code():
    names = [
        "fonts/LICENSE_DEJAVU",
        "COPYING.0BSD",
        "a.dist-info/licenses/MIT",
        "packaging/licenses/_spdx.py",
    ]
    assert [contents.is_licence(name) for name in names] == [True, True, True, False]


def test_the_folder_does_not_shadow_the_library():
    import packaging

    assert packaging.__version__
