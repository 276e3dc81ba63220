"""A map of frequent words, and the files for TensorBoard's projector."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from textmill.models.word2vec.vectors import Floats, WordVectors

_WIDTH, _HEIGHT, _MARGIN, _LETTER = 1100, 760, 60, 13  # pixels
_PROJECTED = 10_000  # words; the projector samples down to this for t-SNE
_PROJECTOR_CONFIG = """embeddings {
  tensor_name: "words"
  tensor_path: "vectors.tsv"
  metadata_path: "metadata.tsv"
}
"""


def draw_map(vectors: WordVectors, ids: Sequence[int], file: Path) -> None:
    """As SVG text, so that the viewer's own fonts draw any script."""
    picture = ElementTree.Element(
        "svg",
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}",
        style=f"font: {_LETTER}px sans-serif; text-anchor: middle; fill: #1f2933",
    )
    ElementTree.SubElement(picture, "title").text = "Frequent words, placed by t-SNE"
    ElementTree.SubElement(picture, "rect", width="100%", height="100%", fill="white")
    labels: list[tuple[float, float, float]] = []
    for number, (x, y) in zip(ids, _lay_out(vectors.unit_array[list(ids)]).tolist(), strict=True):
        word = vectors.words[number]
        half = 0.3 * _LETTER * len(word) + 2
        dot = ElementTree.SubElement(
            picture, "circle", cx=f"{x:.0f}", cy=f"{y:.0f}", r="2.5", fill="#7fa8d9"
        )
        ElementTree.SubElement(dot, "title").text = word
        # Frequent words choose first, and a word with no free place shows only under the pointer.
        for right, down in ((0, -5), (0, _LETTER), (half + 3, 4), (-half - 3, 4)):
            u, v = x + right, y + down
            if all(abs(u - a) > half + other or abs(v - b) > _LETTER for a, b, other in labels):
                labels.append((u, v, half))
                ElementTree.SubElement(picture, "text", x=f"{u:.0f}", y=f"{v:.0f}").text = word
                break
    ElementTree.ElementTree(picture).write(file, encoding="utf-8")


def _lay_out(rows: Floats) -> Floats:
    """(words, 2), in pixels."""
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    layout = TSNE(perplexity=min(20, (len(rows) - 1) / 2), max_iter=500, random_state=0)
    with threadpool_limits(1):  # the order of its sums would depend on the threads
        points = layout.fit_transform(rows)
    shares = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-12)
    pixels: Floats = _MARGIN + shares * (np.array([_WIDTH, _HEIGHT]) - 2 * _MARGIN)
    return pixels


def write_projector(vectors: WordVectors, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    np.savetxt(folder / "vectors.tsv", vectors.array[:_PROJECTED], "%.4g", "\t")
    labels = "".join(f"{word}\n" for word in vectors.words[:_PROJECTED])
    (folder / "metadata.tsv").write_text(labels, encoding="utf-8")
    (folder / "projector_config.pbtxt").write_text(_PROJECTOR_CONFIG, encoding="utf-8")
