"""write_seeds.py DIRECTORY: writes each target's seeds, and the files that scenes can read."""

import datetime
import hashlib
import io
import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

import openpyxl
from odf import office, opendocument, table, text

# A Rust string literal: raw, or with escapes.
LITERAL = re.compile(r'r(#+)"(.*?)"\1|\br"([^"]*)"|\'\\?"\'|"((?:\\.|[^"\\])*)"', re.DOTALL)
ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\n": ""}
AUDIO_EXTENSIONS = "wav|mp3|m4a|flac|ogg|opus|webm"
AUDIO_ENCODINGS = {
    "wav": ["pcm_s16le", "pcm_u8", "pcm_s24le", "pcm_f32le", "pcm_alaw", "adpcm_ima_wav", "adpcm_ms"],
    "mp3": ["libmp3lame"],
    "m4a": ["aac", "alac", "aac -movflags frag_keyframe+empty_moov"],
    "mp4": ["libopus", "flac -strict -2"],
    "aac": ["aac"],
    "flac": ["flac"],
    "ogg": ["libvorbis", "flac"],
    "opus": ["libopus", "libopus -application voip -b:a 12k"],
    "webm": ["libopus", "libopus -live 1", "libvorbis"],
}
ROWS: list[list[str | float | datetime.date | None]] = [
    ["Weights"],
    [],
    ["name", "mass", "day"],
    ["Zoë & Li", 1234.5, datetime.date(2024, 1, 15)],
    ["Max", None, datetime.date(2024, 2, 3)],
    ["Total", 1234.5],
]
SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30">
<rect id="a" width="20" height="9" fill="red"/><path id="b" d="M0 0Q40 0 40 30" stroke="blue"/></svg>"""


def iterate_literals(*patterns: str) -> Iterator[str]:
    for path in (path for pattern in patterns for path in Path().glob(pattern)):
        for _, hashed, raw, escaped in LITERAL.findall(path.read_text()):
            yield hashed or raw or re.sub(r"(?s)\\(.)", lambda it: ESCAPES.get(it[1], it[1]), escaped)


def iterate_sources() -> Iterator[str]:
    """The manual's and the tests' examples are small, and between them use the whole language."""
    for path in Path("docs").rglob("*.md"):
        yield from re.findall(r"(?ms)^```scene[^\n]*\n(.*?)^```", path.read_text())
    for path in [*Path("tests").rglob("*.scene"), *Path("benches/machines").glob("*.scene")]:
        header, *scenes = re.split(r"(?m)^(?=scene )", path.read_text())
        uses_header = re.compile("|".join(re.findall(r"(?m)^\w+ (\w+)", header)) or "^$")
        yield from (header + it if uses_header.search(it) else it for it in scenes or [""])
    for literal in iterate_literals("tests/suite/**/*.rs", "src/**/tests/*.rs", "src/**/tests.rs"):
        if re.search(r"(scene|machine) \w+ [{=](?!{)", literal):
            yield literal
        elif re.match(r"\s*\w+( \w+)? {[^{]", literal):
            yield f"scene s {{\n{literal}\n}}"
        elif re.fullmatch(r"[a-z_]+\(.*\)", literal):
            yield f'scene s {{ text {{ content: "{{{literal}}}" }} }}'


def redirect_paths(source: str) -> str:
    source = re.sub(rf'"[\w/]+\.({AUDIO_EXTENSIONS})"', '"a.wav"', source)
    source = re.sub(r'(?m)^use "[\w/]+\.scene"', 'use "a.scene"', source)
    return re.sub(r'"[\w/]+\.(csv|json|png|svg)"', r'"a.\1"', source)


def encode_audio(path: Path, encoding: str) -> bytes:
    source = "anoisesrc=duration=0.07:seed=1:amplitude=0.02"
    options = f"-v error -y -f lavfi -i {source} -metadata title=a -codec:a {encoding}"
    subprocess.run(["ffmpeg", *options.split(), path], check=True)
    return path.read_bytes()


def iterate_audio(directory: Path) -> Iterator[bytes]:
    for extension, encodings in AUDIO_ENCODINGS.items():
        for encoding in encodings:
            for layout in ["-ac 1 -ar 8000", "-ac 2 -ar 48000"]:
                yield encode_audio(directory / f"seed.{extension}", f"{encoding} {layout}")


def create_xlsx() -> bytes:
    book, output = openpyxl.Workbook(), io.BytesIO()
    for row in ROWS:
        book.worksheets[0].append(row)
    for other in [["a", "b"], [datetime.timedelta(hours=30), datetime.time(9)], [True, "=1+1"]]:
        (book["Other"] if "Other" in book else book.create_sheet("Other")).append(other)
    book.save(output)
    return output.getvalue()


def create_ods() -> bytes:
    document, output = opendocument.OpenDocumentSpreadsheet(), io.BytesIO()
    sheet = table.Table(name="Other")
    for row in ROWS:
        line = table.TableRow(numberrowsrepeated=1)
        for value in row:
            cell = table.TableCell(numbercolumnsrepeated=1)
            if isinstance(value, str):
                paragraph = text.P(text=value)
                paragraph.addElement(text.S(c=2))
                cell.addElement(office.Annotation())
                cell.addElement(paragraph)
            elif isinstance(value, datetime.date):
                cell = table.TableCell(valuetype="date", datevalue=value.isoformat())
            elif value:
                cell = table.TableCell(valuetype="float", value=value, formula="of:=1")
            line.addElement(cell)
        sheet.addElement(line)
    document.spreadsheet.addElement(sheet)
    document.write(output)
    return output.getvalue()


def flatten_archive(contents: bytes) -> bytes:
    """Each path and its contents, ended by NULs, with a line for each row and cell."""
    archive = zipfile.ZipFile(io.BytesIO(contents))
    names = [name for name in archive.namelist() if not re.search("theme|docProps|meta", name)]
    entries = b"".join(name.encode() + b"\0" + archive.read(name) + b"\0" for name in names)
    return re.sub(rb"<(c|row|si|xf|table:)\b", rb"\n<\1", entries)


def iterate_catalogs() -> Iterator[str]:
    source = Path("fuzz/translated.scene").read_text()
    texts = [json.dumps(it) for it in re.findall(r'"((?:\\.|[^"\\])*)"', source)]
    yield from (f'#: main.scene:5\nmsgid {it}\nmsgstr ""\n{it}\n' for it in texts)
    literals = iterate_literals("src/translation/tests.rs", "tests/suite/translate.rs")
    yield from (literal for literal in literals if "msgid" in literal)
    yield 'msgid ""\nmsgstr "Language: fr\\nContent-Type: text/plain; charset=UTF-8\\n"\n'
    yield '# a\n#, fuzzy\n#| msgid "b"\nmsgctxt "c"\nmsgid "d"\nmsgid_plural "e"\nmsgstr[0] "f"\n'


def main() -> None:
    directory = Path(sys.argv[1])
    files = directory / "files"
    files.mkdir(parents=True, exist_ok=True)
    encode_audio(files / "a.wav", "pcm_s16le")
    (files / "a.csv").write_bytes(Path("scenes/data/spring.csv").read_bytes())
    (files / "a.json").write_text('{"rows": [{"x": 1, "y": null}], "name": "é"}')
    (files / "a.png").write_bytes(min(Path("tests/reference").rglob("*.png")).read_bytes())
    (files / "a.svg").write_text(SVG)
    (files / "a.scene").write_text("fn area(r) = r^2\ncomponent card() { group { children {} } }")

    sources = [redirect_paths(source) for source in iterate_sources()]
    spreadsheets = [create_xlsx(), create_ods()]
    seeds: dict[str, list[str] | list[bytes]] = {
        "scene": sources,
        "regex": re.findall(r'regex\("(.*?)"\)', "".join(sources)),
        "audio": list(iterate_audio(files)),
        "text": list(iterate_literals("tests/suite/data.rs", "src/data/**/*.rs")),
        "sheet": [flatten_archive(it) for it in spreadsheets],
        "archive": spreadsheets,
        "po": list(iterate_catalogs()),
    }
    for target, inputs in seeds.items():
        corpus = directory / "corpus" / target
        corpus.mkdir(parents=True, exist_ok=True)
        for seed in inputs:
            contents = seed.encode() if isinstance(seed, str) else seed
            (corpus / hashlib.sha1(contents).hexdigest()).write_bytes(contents)


if __name__ == "__main__":
    main()
