"""Sentences, in their original wording."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, pairwise

import sentencex

from textmill.text.clean import SENTENCE_END, one_line
from textmill.text.stopwords import detect_language
from textmill.text.words import is_unspaced

_LINE_BREAK = re.compile(r"\r\n|[\n\r\f\u2028\u2029]")
_ITEM = re.compile(r"(?:[-*+•‣◦]|\d{1,2}[.)])\s")
_HEADING = re.compile(r"#{1,6}\s|[-=*_]{3,}$")
_HYPHENATED = re.compile(r"\w-\n(?!(?:and|or|und|oder) )\w")  # but "pre- and post-war"
_FINISHED = re.compile(r"[.!?…。！？।؟][\"'”’»)\]」]*$")
# Thai and Lao end a sentence with a space, which also sets off names and clauses.
_THAI_SENTENCE = re.compile(r"[ก-ໝ][^\n]{30,300}?[ก-ໝ] (?=[ก-ໝ]{10})")
_NARROWEST_WRAP, _WIDEST_WRAP = 20, 160
_WINDOW = 10_000  # characters

# sentencex never splits between an opening mark and the next closing one, however far away, and
# takes two dashes or two bullets for such a pair.
# Each alternative takes a short, well-formed pair; the last, a mark that belongs to none.
_PAIR_OR_STRAY = re.compile(
    r"""["'“”„‘«»‹›()\[\]「」『』（）《》{}<>`—•-](?:
        (?<=\w['-])(?=\w)
      | (?<=")(?<!\w")(?=\S)[^"]{1,300}(?<=\S)"(?!\w)
      | (?<=['‘])(?<!\w.)(?=\S)(?:[^'‘’]|(?<=\w)['’](?=\w)){1,300}(?<=\S)['’](?!\w)
      | (?<=“)[^“”]{1,300}” | (?<=„)[^„“”]{1,300}[“”]
      | (?<=«)[^«»]{1,300}» | (?<=»)(?=\w)[^«»]{1,300}«
      | (?<=\()[^()]{3,300}\) | (?<=\[)[^\[\]]{0,300}\]
      | (?<=「)[^「」]{1,300}」 | (?<=『)[^『』]{1,300}』 | (?<=（)[^（）]{1,300}）
      | (?<=《)[^《》]{1,300}》
      | (?P<stray>)
    )""",
    re.VERBOSE,
)
_OPENING = "„‘([「『（《{<"
# Nor does it split inside what it takes for a numbered item. Past this length, that is a mistake.
_LONG_PIECE = 400
_ITEM_NUMBER = re.compile(r"(?<!\S)(?:\d{1,2}|[a-z])(?=\.\s)|[^\w\s,.!?…。！？।؟\"”’']")
_INSIDE_NAME = re.compile(r"(?:www|[A-Z/@.]\S*)\.$")  # www.Example.com, System.Text
_LIST_NUMBER = re.compile(r"[\W_]*(?:\d{1,2}\.)+\s*")

# It takes some everyday English and German words for abbreviations, and cuts "9 p.m. Monday".
_MISREAD_STOP = re.compile(
    r"""\.(?=\s+["“„]?[A-ZÄÖÜ])(?:
        (?P<ends>
            (?<=\b(?:me|no|OK)\.) | (?<=\b(?:ill|art|Art|May|may|mag)\.)
          | (?<=\b(?:mich|miss|Bart)\.) | (?<=\w['’][st]\.)
        )
      | (?<=\b[ap]\.m\.)(?=\s+(?:[A-Z]{2,4}|(?!Today)[A-Z]\w+day)\b)
    )""",
    re.VERBOSE,
)
# sentencex knows no Indonesian abbreviations.
_INDONESIAN_ABBREVIATION = re.compile(
    r"\b(?:Jl|Jln|Rp|Ir|Drs|Dra|Hj|Bpk|Sdr|Yth|Kab|Kec|Kel|Prov|PT|CV|Tn|Ny|KH|Kol|hlm|tgl"
    r"|dr|drg|a\.n|s\.d|u\.p)\.\s*$"
)


def split_sentences(text: str, language: str | None = None) -> list[str]:
    """Each sentence on one line. Only white space is changed or left out.

    A text that holds `SENTENCE_END` is split there and nowhere else. A line break ends a sentence,
    unless the line was wrapped. Without a `language`, the text's own stop words choose one.
    """
    if SENTENCE_END in text:
        pieces = text.split(SENTENCE_END)
    else:
        language = language or detect_language(text) or "en"
        pieces = [piece for block in _blocks(text) for piece in _split_block(block, language)]
    return [sentence for piece in pieces if (sentence := one_line(piece))]


def is_finished(sentence: str) -> bool:
    """Whether it ends as a sentence does, which a heading or a caption does not."""
    return _FINISHED.search(sentence[-6:]) is not None


def is_list_item(line: str) -> bool:
    return _ITEM.match(line) is not None


def _blocks(text: str) -> list[str]:
    """Paragraphs, headings and list items, each with its wrapped lines joined."""
    if not text.isascii():
        text = _THAI_SENTENCE.sub("\\g<0>\n\n", text)
    if text.isprintable():
        return [text]
    lines = [line.strip() for line in _LINE_BREAK.split(text)]
    width = _wrap_width(lines)
    blocks = [[lines[0]]]
    for line, following in pairwise(lines):
        if _runs_on(line, following, width):
            blocks[-1] += [_gap(line, following), following]
        elif following:
            blocks.append([following])
    return ["".join(block) for block in blocks]


def _gap(line: str, following: str) -> str:
    """What stood where the line was wrapped."""
    in_a_word = _HYPHENATED.match(f"{line[-2:]}\n{following[:5]}")
    return "" if in_a_word or is_unspaced(line[-1]) or is_unspaced(following[0]) else " "


def _wrap_width(lines: list[str]) -> int | None:
    """The width that the text was wrapped to, if many of its lines stop there in mid-sentence."""
    breaks = [(line, following) for line, following in pairwise(lines) if line and following]
    if not breaks:
        return None
    # Not the very longest line, which may be an address that could not be wrapped.
    width = sorted(len(line) for line, _ in breaks)[len(breaks) * 9 // 10]
    cut = sum(_is_full(*pair, width) and not is_finished(pair[0]) for pair in breaks)
    # Lines that never end in a full stop are a list, however alike their lengths.
    prose = any(map(is_finished, lines))
    fits = _NARROWEST_WRAP <= width <= _WIDEST_WRAP
    return width if fits and prose and 3 * cut >= len(breaks) else None


def _is_full(line: str, following: str, width: int) -> bool:
    next_word = 1 if is_unspaced(following[0]) else len(following.partition(" ")[0])
    return len(line) + 1 + next_word > 0.85 * width


def _runs_on(line: str, following: str, width: int | None) -> bool:
    if not line or not following or _HEADING.match(line) or _HEADING.match(following):
        return False
    full = width is not None and _is_full(line, following, width)
    if is_list_item(following):
        # A wrapped line can start with a dash or a number by chance.
        listing = is_list_item(line) or is_finished(line) or line.endswith(":")
        return full and not listing
    return full or (following[0].islower() and not is_finished(line) and " " in line)


def _split_block(block: str, language: str) -> Iterator[str]:
    start = end = 0
    # A masked text is as long as the block, so its pieces say where to cut the block.
    masked = _PAIR_OR_STRAY.sub(_mask_stray, _MISREAD_STOP.sub(_mask_stop, block))
    for piece in _segment(masked, language):
        end += len(piece)
        if not _is_false_end(piece, language):
            yield block[start:end]
            start = end
    yield block[start:]


def _segment(masked: str, language: str) -> Iterator[str]:
    for piece in _segment_in_windows(masked, language):
        if len(piece) > _LONG_PIECE:
            yield from sentencex.segment(language, _ITEM_NUMBER.sub(_mask_item, piece))
        else:
            yield piece


def _segment_in_windows(masked: str, language: str) -> Iterator[str]:
    """sentencex takes time with the square of the number of quotations in its input."""
    start, size = 0, _WINDOW
    while start + size < len(masked):
        pieces = sentencex.segment(language, masked[start : start + size])
        # Near its end a window may have cut a quotation, so those pieces are read again.
        settled = bisect(list(accumulate(map(len, pieces))), size - _LONG_PIECE)
        yield from pieces[:settled]
        start += sum(map(len, pieces[:settled]))
        size = _WINDOW if settled else 2 * size
    yield from sentencex.segment(language, masked[start:])


def _is_false_end(piece: str, language: str) -> bool:
    return bool(
        (len(piece) < 12 and _LIST_NUMBER.fullmatch(piece))
        or (piece[-1:] == "." and _INSIDE_NAME.search(piece[-30:]))
        or (language == "id" and _INDONESIAN_ABBREVIATION.search(piece[-8:]))
    )


def _mask_stop(match: re.Match[str]) -> str:
    return "," if match["ends"] is None else "!"


def _mask_item(match: re.Match[str]) -> str:
    return "x" * len(match[0])


def _mask_stray(match: re.Match[str]) -> str:
    """A letter ties an opening mark to what follows; a space leaves a closing one behind."""
    if match["stray"] is None:
        return match[0]
    start = match.start()
    after_space = start == 0 or match.string[start - 1].isspace()
    return "A" if after_space or match[0] in _OPENING else " "
