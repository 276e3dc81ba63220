"""Finding a table's header, and the wanted columns in it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from textmill.data.files import Unsuitable
from textmill.data.rows import Record
from textmill.data.settings import DataSettings
from textmill.errors import UserError, suggestion
from textmill.settings import Task
from textmill.text.words import words

HEAD_ROWS = 100  # what is looked at to tell a file's shape
_TITLE_ROWS = 20

_SOURCE_NAMES = re.compile("source|src|input|text|article|document|review|body|content|original")
_TARGET_NAMES = re.compile(
    "target|tgt|trg|output|summary|title|highlights|headline|translation|reference"
)
_COLUMN_WORD = re.compile(
    f"{_SOURCE_NAMES.pattern}|{_TARGET_NAMES.pattern}|col|lang|language|column|sentence|question|answer|prompt"
    "|response|abstract|description|quelle|ziel|titel|zusammenfassung|übersetzung|teks|judul"
    "|ar|bg|bn|ca|cs|da|de|el|en|es|et|fa|fi|fr|he|hi|hu|id|it|ja|ko|ms|nl|no|pl|pt|ro|ru|sv|sw|ta"
    "|th|tr|uk|ur|vi|zh|ara|cmn|deu|eng|fra|ger|hin|ind|ita|jpn|kor|nld|pol|por|rus|spa|tur|zho"
    "|arabic|chinese|czech|danish|dutch|english|finnish|french|german|greek|hebrew|hindi"
    "|indonesian|italian|japanese|korean|persian|polish|portuguese|russian|spanish|swedish|thai"
    "|turkish|ukrainian|vietnamese|deutsch|englisch|français|anglais|español|inglés|italiano"
    "|русский|中文|英文|日本語|英語"
)
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ -]*")


class Columns:
    """The columns that a pipeline wants from each file: a source, and a target for pairs."""

    def __init__(self, settings: DataSettings, task: Task) -> None:
        self.settings = settings
        self.wanted = [settings.source] if task == "embed" else [settings.source, settings.target]
        self._first: tuple[str, list[str]] | None = None  # a file, and the names chosen in it

    def choose(self, file: str, header: Sequence[str]) -> list[int]:
        """Their places in a header, in which a nameless column is ""."""
        said = [None if column is None else _place(file, header, column) for column in self.wanted]
        places = _with_unsaid_places(file, header, said)
        if len(set(places)) < len(places):
            raise UserError(f"{file}: the source and the target are one column. Name two.")
        names = [_simple(name) for name in header]
        if all(chosen := [names[place] for place in places]):
            first, earlier = self._first = self._first or (file, chosen)
            if chosen != earlier and set(earlier) <= set(names):
                raise UserError(
                    f"{file} has its columns in another order than {first}. "
                    "Give them by name in data.source and data.target."
                )
        return places


def column_number(column: int | str | None) -> int | None:
    if isinstance(column, str):
        return int(column) if column.isdecimal() else None
    return column


def named_header(records: Sequence[Record], settings: DataSettings) -> int | None:
    """The place of the first record that holds every column asked for by name, if any is."""
    names = {_simple(name) for name in _names(settings)}
    for place, record in enumerate(records[:_TITLE_ROWS] if names else ()):
        if names <= {_simple(cell) for cell in record.cells if len(cell) < 500}:
            return place
    return None


def find_header(file: str, records: Sequence[Record], columns: Columns) -> int | None:
    """The header's place among a table's first records, none of them blank. Above it are titles."""
    settings = columns.settings
    if (place := named_header(records, settings)) is not None:
        return place
    filled = [sum(map(bool, map(str.strip, record.cells))) for record in records]
    usual = min(2, Counter(filled).most_common(1)[0][0])
    place = next(place for place, cells in enumerate(filled) if cells >= usual)
    if _names(settings) or settings.header:
        return place
    if settings.header is False:
        return None
    # A title may fill two cells itself, so well-known names are also looked for below it.
    width = usual_width(records)
    for below, record in enumerate(records[place:_TITLE_ROWS], place):
        if filled[below] >= width - 1 and is_known_header(record.cells):
            return below
        if filled[below] >= width:
            break
    numbers = [column_number(column) or n for n, column in enumerate(columns.wanted, 1)]
    return place if _is_header(file, records[place], records[place + 1 :], numbers) else None


def usual_width(records: Sequence[Record]) -> int:
    widths = Counter(len(record.cells) for record in records if not record.fault)
    return max(widths, key=lambda width: (widths[width], width), default=1)


def is_known_header(cells: Sequence[str]) -> bool:
    """Whether most cells are what people call such columns: source, Summary, de, English text."""
    names = [cell for cell in cells if cell.strip()]
    return sum(map(_is_known_name, names)) >= min(2, len(cells)) and all(map(_is_label, names))


def _is_known_name(cell: str) -> bool:
    parts = re.sub(r"\d", "", _simple(cell[:100])).split()
    known = sum(_COLUMN_WORD.fullmatch(part) is not None for part in parts)
    return known > 0 and ("_" in cell or 2 * known > len(parts))


def _with_unsaid_places(file: str, header: Sequence[str], said: list[int | None]) -> list[int]:
    if None not in said:
        return [place for place in said if place is not None]
    names = [_simple(name) for name in header]
    while len(names) > len(said) and any(names) and not names[-1]:
        names.pop()
    if len(names) == len(said):
        swapped = said in ([1, None], [None, 0]) or (
            said == [None, None]
            and bool(_TARGET_NAMES.fullmatch(names[0]) and _SOURCE_NAMES.fullmatch(names[1]))
        )
        return [1, 0] if swapped else list(range(len(said)))
    plain_names = ["source", "target"] if len(said) == 2 else ["text"]
    if set(plain_names) <= set(names):
        pairs = zip(said, plain_names, strict=True)
        return [names.index(name) if place is None else place for place, name in pairs]
    options = "--source and --target" if len(said) == 2 else "--source"
    raise Unsuitable(
        f"{file} has {_listed(header)}. Say which to read with {options} "
        f"({options.replace('--', 'data.')} in a project)."
    )


def _place(file: str, header: Sequence[str], column: int | str) -> int:
    if (number := column_number(column)) is not None:
        if not 1 <= number <= len(header):
            raise Unsuitable(
                f"{file} has no column {number}: it has {_listed(header)}, counted from 1."
            )
        return number - 1
    name = str(column)
    places = [place for place, cell in enumerate(header) if cell.strip() == name] or [
        place for place, cell in enumerate(header) if _simple(cell) == _simple(name)
    ]
    if not places:
        hint = suggestion(name, filter(None, (cell.strip()[:40] for cell in header[:30])))
        raise Unsuitable(
            f"{file} has no column {name!r}: it has {_listed(header)}. "
            f"{hint if hint.endswith('?') else 'Give one of those names, or a number from 1.'}"
        )
    if len(places) > 1:
        raise UserError(f"{file} has {len(places)} columns called {name!r}. Rename all but one.")
    return places[0]


def _listed(header: Sequence[str]) -> str:
    names = ", ".join(repr(cell.strip()[:40]) for cell in header[:30] if cell.strip())
    return f"{len(header)} column{'s' * (len(header) != 1)}{f' ({names})' if names else ''}"


def _names(settings: DataSettings) -> list[str]:
    columns = (settings.source, settings.target)
    return [str(c) for c in columns if c is not None and column_number(c) is None]


def _simple(name: str) -> str:
    name = unicodedata.normalize("NFKC", name).casefold()
    return " ".join(re.sub(r"[_()\u200b\ufeff-]", " ", name).split())


def _is_header(file: str, first: Record, rest: Sequence[Record], numbers: list[int]) -> bool:
    if first.fault or not all(_is_label(cell) for cell in first.cells if cell.strip()):
        return False
    unlike_the_rest = False
    for place, name in enumerate(first.cells):
        below = [r.cells[place].strip() for r in rest if place < len(r.cells)]
        if not name.strip() or not (below := list(filter(None, below))):
            continue
        if _NUMBER.fullmatch(name.strip()):
            return False
        if all(map(_NUMBER.fullmatch, below)) or ("_" in name and "_" not in "".join(below)):
            return True
        unlike_the_rest |= place + 1 in numbers and sum(map(_is_label, below)) <= len(below) / 20
    if unlike_the_rest and not any(map(_is_known_name, first.cells)):
        raise UserError(
            f"{file}, line {first.line}: is {' | '.join(first.cells)!r} a header or a row? If it "
            "is a header, give the columns by name. If it is a row, set data.header=false "
            "(--no-header for `check`)."
        )
    return unlike_the_rest


def _is_label(cell: str) -> bool:
    """Short, and not ending like a sentence."""
    cell = cell.strip()
    if not 0 < len(cell) <= 40:
        return False
    ends_a_sentence = unicodedata.category(cell[-1]) in ("Po", "Pf", "Pi") and cell[-1] not in ":#*"
    return not ends_a_sentence and len(words(cell)) <= (3 if " " in cell else 5)
