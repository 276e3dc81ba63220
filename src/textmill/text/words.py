"""Words in any script, for counting and comparing."""

import re
import unicodedata

# How Unicode's names start for the letters of scripts that put no spaces between words.
_UNSPACED = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "BOPOMOFO", "YI "),
    *("THAI", "LAO", "KHMER", "MYANMAR", "TAI ", "NEW TAI", "JAVANESE", "BALINESE"),
)
_ATTACH = "\b"  # takes back the space before it
_OUTER_APOSTROPHE = re.compile(r"'(?:(?![^\s'])|(?<![^\s']'))")


def is_unspaced(character: str) -> bool:
    return unicodedata.name(character, "").startswith(_UNSPACED)


class _Spacing(dict[int, str]):
    """A table for `str.translate` that leaves only words and spaces. It fills itself on use."""

    def __init__(self, segmented: bool) -> None:
        super().__init__({ord("'"): "'", ord("’"): "'", ord("\N{ZERO WIDTH SPACE}"): " "})
        self._segmented = segmented

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category == "Cf" or "VARIATION SELECTOR" in unicodedata.name(character, ""):
            spaced = ""
        elif category[0] not in "LMN" or category == "Me":
            spaced = " "
        elif self._segmented or category == "Nd" or not is_unspaced(character):
            spaced = character
        else:
            spaced = f"{_ATTACH if category[0] == 'M' else ' '}{character} "
        self[code] = spaced
        return spaced


_SPACINGS = {segmented: _Spacing(segmented) for segmented in (False, True)}


def words(text: str, segmented: bool = False) -> list[str]:
    """Lower-case runs of letters, marks and digits. An apostrophe inside a word stays.

    In a script without spaces each character is a word, unless the text is `segmented` already.
    """
    # Python would lower the Turkish capital to an i with a second dot.
    lower = unicodedata.normalize("NFC", text).replace("İ", "i").lower()
    spaced = lower.translate(_SPACINGS[segmented])
    if _ATTACH in spaced:
        spaced = spaced.replace(f" {_ATTACH}", "").replace(_ATTACH, "")
    if "'" in spaced:
        spaced = _OUTER_APOSTROPHE.sub(" ", spaced)
    return spaced.split()
