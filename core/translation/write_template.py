"""Writes the gettext template: the English catalog, and the built-in text that has no id.

Usage: write_template.py OUTPUT.pot
"""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# The keys of documents and machine files whose values are shown as text. A `source` is a citation.
TEXT_KEYS = {"name", "title", "x_title", "y_title", "caption", "prompt", "notes", "sequence",
             "caution", "pattern", "origin"}
# Enums that show their ids, and enums whose display names are symbols.
ENUMS_SHOWING_IDS = {"ComputeUnit", "IndirectPattern"}
ENUMS_OF_SYMBOLS = {"ScalarType"}

HEADER = r'''msgid ""
msgstr ""
"Project-Id-Version: Rafter\n"
"MIME-Version: 1.0\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Content-Transfer-Encoding: 8bit\n"
'''


@dataclass(frozen=True)
class Entry:
    """`message_id` is empty for built-in text, and `singular` for a message with one form."""

    path: Path
    english: str
    message_id: str = ""
    singular: str = ""


def read_catalog_entries() -> Iterator[Entry]:
    for path in sorted(ROOT.glob("core/base/catalog/*.cpp")):
        patterns = dict(re.findall(r"^([a-z]+\.[\w-]+(?:\[one\])?) = (.*)$", path.read_text("utf-8"), re.M))
        for key, pattern in patterns.items():
            if not key.endswith("[one]"):
                yield Entry(path, pattern, key, patterns.get(key + "[one]", ""))


def find_source_texts(source: str) -> Iterator[str]:
    """Yields the display names of getEnumName tables, and the literals marked for translation."""
    for enum, rows in re.findall(r"EnumName getEnumName\(([\w:]+) \w+\) \{(.*?)\n\}", source, re.S):
        for enum_id, display_name in re.findall(r'return \{"([^"]*)"(?:, "([^"]*)")?', rows):
            if enum not in ENUMS_OF_SYMBOLS:
                yield display_name or (enum_id if enum in ENUMS_SHOWING_IDS else "")
    for literals in re.findall(r'(?:translateText|markTranslatable)\(((?:\s*"[^"]*")+)\)', source):
        yield "".join(re.findall(r'"([^"]*)"', literals))


def find_gallery_texts(source: str) -> Iterator[str]:
    for key in ("name", "group", "teaches"):
        yield " ".join(" ".join(re.findall(rf"^(?://|#|!) {key}:(.*)$", source, re.M)).split())


def find_json_texts(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from find_json_texts(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key in TEXT_KEYS and isinstance(item, str):
                yield item
            else:
                yield from find_json_texts(item)


def read_text_entries() -> Iterator[Entry]:
    for pattern in ("core/**/*.h", "core/**/*.cpp", "ui/**/*.h", "ui/**/*.cpp", "resources/kernels/*",
                    "resources/machines/*.json", "resources/*/*.rafter"):
        for path in sorted(ROOT.glob(pattern)):
            source = path.read_text("utf-8")
            if path.suffix in (".json", ".rafter"):
                texts = find_json_texts(json.loads(source))
            elif path.parent == ROOT / "resources/kernels":
                texts = find_gallery_texts(source)
            else:
                texts = find_source_texts(source)
            # Text with no lowercase word and no clock rate, such as "FP64" or "C++", is the same in every language.
            yield from (Entry(path, text) for text in texts if re.search(r"[a-z]{2}|\d\.\d GHz", text))


def collect_entries() -> list[Entry]:
    entries: dict[tuple[str, str], Entry] = {}
    for entry in (*read_catalog_entries(), *read_text_entries()):
        entries.setdefault((entry.message_id, entry.english), entry)
    return list(entries.values())


def format_entry(entry: Entry) -> str:
    fields = [("msgctxt", entry.message_id)] if entry.message_id else []
    if entry.singular:
        fields += [("msgid", entry.singular), ("msgid_plural", entry.english), ("msgstr[0]", ""),
                   ("msgstr[1]", "")]
    else:
        fields += [("msgid", entry.english), ("msgstr", "")]
    lines = [f"{keyword} {json.dumps(text, ensure_ascii=False)}\n" for keyword, text in fields]
    return f"\n#: {entry.path.relative_to(ROOT)}\n" + "".join(lines)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Path(sys.argv[1]).write_text(HEADER + "".join(map(format_entry, collect_entries())), "utf-8")
