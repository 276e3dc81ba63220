"""Time and peak memory of `validate` to `tokenize`, on ten times the data and on a large corpus."""

import tempfile
from pathlib import Path

from harness import data_folder
from projects import Project


def run(label: str, task: str, file: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        columns = ["--source", 2, "--target", 1] * (task == "translate")
        project = Project.init(Path(scratch) / "p", "--task", task, "--data", file, *columns)
        stages = [project.stage(name) for name in ("validate", "clean", "tokenize")]
    times = " | ".join(f"{stage.seconds:.1f} s" for stage in stages)
    print(f"| {label} | {times} | {max(stage.peak_gib for stage in stages):.2f} GiB |")


def main() -> None:
    pairs = data_folder() / "tatoeba" / "deu.txt"
    print("| Data | `validate` | `clean` | `tokenize` | Peak memory |\n|---|---|---|---|---|")
    run("Tatoeba", "translate", pairs)
    with tempfile.TemporaryDirectory() as scratch:
        tenfold, text = Path(scratch) / "tenfold.tsv", pairs.read_bytes()
        with tenfold.open("wb") as file:
            file.writelines(text.replace(b"\t", b" %d\t" % copy) for copy in range(10))
        run("Tatoeba ten times, each copy numbered", "translate", tenfold)
    run("Wikipedia, gzipped", "embed", data_folder() / "english" / "wikipedia.txt.gz")


if __name__ == "__main__":
    main()
