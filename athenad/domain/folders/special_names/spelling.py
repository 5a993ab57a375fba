"""Makes the different spellings of one name equal."""

import unicodedata

_ALIKE = str.maketrans(
    {
        **dict.fromkeys("’‘`ʻʼ׳", "'"),
        "ı": "i",  # Turkish has two of them, and their capitals do not fold back
        "\N{COMBINING DOT ABOVE}": "",
        "ş": "ș",  # Romanian is typed with either
        "ţ": "ț",
        "ё": "е",
        "ي": "ی",  # Persian on an Arabic keyboard
        "ك": "ک",
        **{"ൺ": "ണ്", "ൻ": "ന്", "ർ": "ര്", "ൽ": "ല്", "ൾ": "ള്"},  # Malayalam since Unicode 5.1, and before
    }
)
_IGNORED = frozenset({"Zs", "Pd", "Cf"})  # Unicode's categories of spaces, hyphens, and invisible marks


def plain(name: str) -> str:
    """For comparing only. Accents stay, as they tell words apart."""
    folded = unicodedata.normalize("NFKC", name).casefold().translate(_ALIKE)
    return "".join(letter for letter in folded if unicodedata.category(letter) not in _IGNORED)
