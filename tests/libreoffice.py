"""LibreOffice Calc, run headless as a user in Germany has it set up."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

# Semicolons, double quotes, Windows-1252, German, quotes only where needed, and cells as they are shown.
_CSV = "csv:Text - txt - csv (StarCalc):59,34,1,1,,1031,false,true,true,false,false"
_FILTERS = {"csv": _CSV, "xlsx": "xlsx:Calc MS Excel 2007 XML", "xls": "xls:MS Excel 97", "ods": "ods:calc8"}
_EVERY_SHEET = ",-1"

# The locale, and recalculation whenever a file is opened.
_SETTINGS = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
  <item oor:path="/org.openoffice.Setup/L10N">
    <prop oor:name="ooSetupSystemLocale" oor:op="fuse"><value>de-DE</value></prop>
  </item>
  <item oor:path="/org.openoffice.Office.Calc/Formula/Load">
    <prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop>
    <prop oor:name="ODFRecalcMode" oor:op="fuse"><value>0</value></prop>
  </item>
</oor:items>
"""


def convert(files, to, folder, every_sheet=False):
    """Opens files and saves them into a folder as "csv", "xlsx", "xls" or "ods". Returns their paths, in order.

    A CSV file holds the first sheet. With `every_sheet`, each sheet of book.xlsx gets a file, book-SHEET.csv.
    Calc takes seconds to start, so give it all the files at once.
    """
    if (program := shutil.which("soffice")) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("This test needs LibreOffice, which is not installed.")
    files, folder = [*map(Path, files)], Path(folder)
    # A profile of its own leaves the user's settings alone, and lets it run beside an open LibreOffice.
    with tempfile.TemporaryDirectory() as profile:
        (settings := Path(profile, "user")).mkdir()
        (settings / "registrymodifications.xcu").write_text(_SETTINGS, encoding="utf-8")
        start = [program, f"-env:UserInstallation={Path(profile).as_uri()}", "--headless"]
        job = ["--convert-to", _FILTERS[to] + _EVERY_SHEET * every_sheet, "--outdir", folder, *files]
        run = subprocess.run([*start, *job], capture_output=True, text=True, errors="replace", timeout=300, check=True)
    if every_sheet:
        saved = [[*sorted(folder.glob(f"{file.stem}-*.csv"))] for file in files]
    else:
        saved = [[path for path in [folder / f"{file.stem}.{to}"] if path.exists()] for file in files]
    # Calc reports success even when it could not open a file.
    assert all(saved), f"LibreOffice did not save every file.\n{run.stdout}{run.stderr}"
    return [path for paths in saved for path in paths]
