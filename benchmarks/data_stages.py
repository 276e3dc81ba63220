"""Time and peak memory of `validate` and `clean`, on ten times the data and on a large corpus."""

import shutil
import sys
import tempfile
from pathlib import Path

from harness import data_folder, measure

VALIDATE = """
import sys
from pathlib import Path
from textmill.data.settings import DataSettings
from textmill.data.validate import validate
validate(Path("data"), sys.argv[1], DataSettings(), Path("validated"))
"""
CLEAN = """
import sys
from pathlib import Path
from textmill.data.clean import clean
from textmill.data.settings import CleanSettings
from textmill.data.splits import Splits
clean(Path("validated/rows.parquet"), sys.argv[1], CleanSettings(), Splits(Path("splits")))
"""


def run(label: str, task: str, file: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "data").mkdir()
        shutil.copy(file, folder / "data")
        stages = [measure(sys.executable, "-c", s, task, cwd=folder) for s in (VALIDATE, CLEAN)]
    times = " | ".join(f"{stage.seconds:.1f} s" for stage in stages)
    print(f"| {label} | {times} | {max(stage.peak_gib for stage in stages):.2f} GiB |")


def main() -> None:
    pairs = data_folder() / "tatoeba" / "deu.txt"
    print("| Data | `validate` | `clean` | Peak memory |\n|---|---|---|---|")
    run("Tatoeba", "translate", pairs)
    with tempfile.TemporaryDirectory() as scratch:
        tenfold, text = Path(scratch) / "tenfold.tsv", pairs.read_bytes()
        with tenfold.open("wb") as file:
            file.writelines(text.replace(b"\t", b" %d\t" % copy) for copy in range(10))
        run("Tatoeba ten times, each copy numbered", "translate", tenfold)
    run("Wikipedia, gzipped", "embed", data_folder() / "english" / "wikipedia.txt.gz")


if __name__ == "__main__":
    main()
